"""The mutator kinds, which every cluster serves."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..registry import Registry


def serve_mutators(registry: "Registry") -> None:
    """Called once, at the start: add `Resource`s with `registry.catalog.add`."""
