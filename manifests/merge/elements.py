"""The three inputs zipped into one tree, an element for each field."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ...registry.gocompat.text import plain
from ...registry.patch.list_order import identity
from ...registry.patch.merge_patch import apply_merge_patch
from ...registry.schema.node import Field, Node

UNSET: Any = object()  # a field that is null is still set

Kind = Literal["type", "map", "list", "primitive"]


@dataclass(frozen=True)
class Element:
    path: str
    recorded: Any
    local: Any
    remote: Any
    node: Node | None = None  # custom resources have no schema here, as kubectl uses none for them
    strategies: tuple[str, ...] = ()
    merge_key: str = ""
    is_item: bool = False  # of a list

    @cached_property
    def kind(self) -> Kind:
        """Where the inputs disagree, local decides."""
        values = (self.local, self.recorded, self.remote)
        value = next((value for value in values if value is not UNSET and value is not None), None)
        if isinstance(value, dict):
            return "type" if self.node and self.node.fields else "map"
        return "list" if isinstance(value, list) else "primitive"

    @property
    def strategy(self) -> str:
        if self.kind == "list":
            return "merge" if "merge" in self.strategies else "replace"
        if self.kind == "primitive" or "replace" in self.strategies:
            return "replace"
        return "retainKeys" if "retainKeys" in self.strategies else "merge"

    @cached_property
    def parts(self) -> tuple[dict[Any, Any], ...]:
        """The children's recorded, local and remote values, each by the name that pairs them."""
        values = (self.recorded, self.local, self.remote)
        if self.kind != "list":
            return tuple(value if isinstance(value, dict) and self.kind != "primitive" else {} for value in values)
        lists = [value if isinstance(value, list) else [] for value in values]
        if self.strategy == "replace":
            return tuple(dict(enumerate(items)) for items in lists)
        recorded, local, remote = (self._by_identity(items) for items in lists)
        return recorded, _collapsed(local, remote), remote

    @cached_property
    def children(self) -> "dict[Any, Element]":
        recorded, local, remote = self.parts
        child = self._item if self.kind == "list" else self._field
        return {
            name: child(name, recorded.get(name, UNSET), local.get(name, UNSET), remote.get(name, UNSET))
            for name in remote | local | recorded
        }

    def _field(self, name: str, recorded: Any, local: Any, remote: Any) -> "Element":
        path = f"{self.path}.{name}" if self.path else name
        field: Field | None = self.node.fields.get(name) if self.node else None
        if field is None:
            return Element(path, recorded, local, remote, self.node and self.node.item)
        return Element(path, recorded, local, remote, field.node, field.patch_strategy, field.patch_key)

    def _item(self, name: Any, recorded: Any, local: Any, remote: Any) -> "Element":
        if self.strategy == "replace":
            subscript = str(name)
        else:
            item = next(value for value in (local, recorded, remote) if value is not UNSET)
            subscript = f"{self.merge_key}={plain(item[self.merge_key])}" if self.merge_key else f"={plain(item)}"
        inherited = tuple(strategy for strategy in self.strategies if strategy == "retainKeys")
        node = self.node and self.node.item
        return Element(f"{self.path}[{subscript}]", recorded, local, remote, node, inherited, is_item=True)

    def _by_identity(self, items: list[Any]) -> dict[Any, Any]:
        """Items that share a key, such as one port for TCP and for UDP, pair up in turn."""
        seen: Counter[Hashable] = Counter()
        named = {}
        for item in items:
            name = identity(item, self.merge_key)
            named[name, seen[name]] = item
            seen[name] += 1
        return named


def _collapsed(local: dict[Any, Any], remote: dict[Any, Any]) -> dict[Any, Any]:
    """A patch cannot add a second item with the same key: the server merges it into the first."""
    kept: dict[Any, Any] = {}
    for (name, turn), item in local.items():
        if turn and remote and (name, turn) not in remote:
            kept[name, 0] = apply_merge_patch(kept[name, 0], item)
        else:
            kept[name, turn] = item
    return kept
