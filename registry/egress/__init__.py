"""Calls from the API server to what its user has registered."""
