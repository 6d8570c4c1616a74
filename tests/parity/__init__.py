"""Scenarios whose answers must be those of the real server."""
