"""Scenarios that behave as on the real server but word a message differently, each with the reason."""

WORDING = {}
