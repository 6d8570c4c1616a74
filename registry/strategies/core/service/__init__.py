"""Service."""

from .strategy import ENDPOINTS

__all__ = ["ENDPOINTS"]
