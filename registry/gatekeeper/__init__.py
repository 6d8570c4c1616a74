"""Gatekeeper's mutators and constraints."""
