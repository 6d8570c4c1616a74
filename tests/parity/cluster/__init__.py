"""Scenarios for a cluster with controllers and one node."""
