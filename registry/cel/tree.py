"""An expression as a tree, with its macros expanded."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .types import DYN, Type

if TYPE_CHECKING:
    from .functions import Overload

LITERAL, NAME, SELECT, HAS, CALL, LIST, MAP, LOOP = "literal", "name", "select", "has", "call", "list", "map", "loop"
MESSAGE = "message"  # such as `Name{field: 1}`. Its parts are like a map's, with the fields' names as literals.
ACCUMULATOR = "@result"
SORT_BY = "@sortByAssociatedKeys"  # the function that the macro `sortBy` calls


@dataclass(slots=True, eq=False)
class Node:
    """The parts of a MAP are its keys and values in turn; those of a LOOP its range, start, condition, step, result."""

    kind: str
    position: int
    name: str = ""  # of a variable, a field, a function or a loop's accumulator
    parts: "tuple[Node, ...]" = ()
    value: Any = None  # a literal's; a loop's variables; the indexes of the optional parts of a list or a map
    member: bool = False  # a call whose first part stands before the dot
    type: Type = DYN
    overloads: "tuple[Overload, ...]" = ()  # those that fit a call

    def walk(self) -> "Iterator[Node]":
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.parts

    @property
    def height(self) -> int:
        level, height = [self], 0
        while level:
            level, height = [part for node in level for part in node.parts], height + 1
        return height

    @property
    def dotted_name(self) -> str:
        """`a.b.c`, or nothing if there is more to this node."""
        if self.kind == SELECT and (before := self.parts[0].dotted_name):
            return f"{before}.{self.name}"
        return self.name if self.kind == NAME else ""

    @property
    def is_binding(self) -> bool:
        """A loop over nothing, whose only purpose is to give its accumulator a name."""
        return self.kind == LOOP and self.name != ACCUMULATOR
