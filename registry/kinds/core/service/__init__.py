"""Service."""

from .strategy import ENDPOINTS, STORE

__all__ = ["ENDPOINTS", "STORE"]
