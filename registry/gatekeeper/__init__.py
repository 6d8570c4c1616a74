"""Gatekeeper's mutators."""
