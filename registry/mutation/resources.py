"""The mutator kinds, which every cluster serves."""

from typing import TYPE_CHECKING

from ..custom.serving import serve_always
from .definitions import definition_of
from .kinds import KINDS

if TYPE_CHECKING:
    from ..registry import Registry


def serve_mutators(registry: "Registry") -> None:
    """Called once, at the start."""
    serve_always(registry, map(definition_of, KINDS))
