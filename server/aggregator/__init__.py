"""Aggregated APIs: group versions that an APIService hands to another server."""
