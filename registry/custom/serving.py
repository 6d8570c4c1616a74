"""Keeps the catalog in step with the stored definitions. Until there is one, nothing else here is imported."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..registry import Registry


def serve_custom_resources(registry: "Registry") -> None:
    """Called once, at the start."""
