"""Follows a location through an object, making what is missing, and writes at its end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..gocompat.values import equal
from ..meta.objects import Object
from .errors import MutationError
from .location import Item, Location, Node

MISSING: Any = object()
Write = Callable[[Any], Any]  # from the value that is there to the new one; both may be MISSING
Trail = tuple[Node, ...]


@dataclass(frozen=True)
class Edit:
    location: Location  # with each glob replaced by the element that it reached
    old: Any
    new: Any


@dataclass
class Walk:
    location: Location
    must_exist: dict[int, bool]  # the path tests, by the depth at which they decide
    write: Write
    edits: list[Edit] = field(default_factory=list)

    def run(self, obj: Object) -> list[Edit]:
        self._enter(obj, ())
        return self.edits

    def _enter(self, value: Any, trail: Trail) -> bool:
        """Whether the walk got from `value`, which lies at `trail`, to its last node."""
        node = self.location.nodes[len(trail)]
        if isinstance(node, str) and isinstance(value, dict):
            return self._field(value, node, (*trail, node))
        if isinstance(node, Item) and isinstance(value, list):
            return self._items(value, node, trail)
        expected = "map" if isinstance(node, str) else "list"
        raise MutationError(f"mismatch between path entry and object: {Location(trail)} is not a {expected}")

    def _field(self, mapping: Object, name: str, trail: Trail) -> bool:
        old = mapping.get(name, MISSING)
        if not self._allows(trail, exists=old is not MISSING):
            return False
        if self._ends(trail):
            if (new := self._written(old, trail)) is not MISSING:
                mapping[name] = new
            return True
        if old is not MISSING:
            return self._enter(old, trail)
        made: Any = [] if isinstance(self.location.nodes[len(trail)], Item) else {}
        if reached := self._enter_new(made, trail):
            mapping[name] = made
        return reached

    def _items(self, items: list[Any], item: Item, above: Trail) -> bool:
        found = [position for position, element in enumerate(items) if item.fits(element)]
        trail = (*above, item)
        if not self._allows(trail, exists=bool(found)):
            return False
        if self._ends(trail):
            if found:
                items[found[0]] = self._written(items[found[0]], trail)
            else:
                items.append(self._written(MISSING, trail))
            return True
        if found or item.value is None:
            reached = [self._enter(items[position], (*above, _naming(item, items[position]))) for position in found]
            return any(reached)
        made = {item.key: item.value}
        if appended := self._enter_new(made, trail):
            items.append(made)
        return appended

    def _enter_new(self, made: Any, trail: Trail) -> bool:
        edits_before = len(self.edits)
        reached = self._enter(made, trail)
        if reached and len(self.edits) == edits_before:  # pruning writes nothing, yet its parents stay
            self.edits.append(Edit(Location(trail), MISSING, made))
        return reached

    def _written(self, old: Any, trail: Trail) -> Any:
        new = self.write(old)
        if not equal(old, new):
            self.edits.append(Edit(Location(trail), old, new))
        return new

    def _allows(self, trail: Trail, *, exists: bool) -> bool:
        return self.must_exist.get(len(trail), exists) == exists

    def _ends(self, trail: Trail) -> bool:
        return len(trail) == len(self.location.nodes)


def _naming(item: Item, element: Any) -> Item:
    value = element.get(item.key) if isinstance(element, dict) else None
    return Item(item.key, value) if isinstance(value, str | int) else item
