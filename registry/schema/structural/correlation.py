"""Pairs each value of an update with the one that it replaces, so that an unchanged value can stay invalid."""

from functools import cached_property
from typing import Any

from ...gocompat.text import dump_json
from ...gocompat.values import equal
from .structure import Schema


class Pair:
    def __init__(self, new: Any, old: Any, schema: Schema) -> None:
        self._new, self._old, self._schema = new, old, schema

    def field(self, name: str) -> "Pair | None":
        new, old, schema = self._new, self._old, self._schema.field(name)
        if schema and type(new) is dict and type(old) is dict and name in new and name in old:
            return Pair(new[name], old[name], schema)
        return None

    def item(self, index: int) -> "Pair | None":
        """Only keys tell which old item a new one continues."""
        if not self._old_items or self._schema.items is None:
            return None
        old = self._old_items.get(self._key(self._new[index]))
        return None if old is None else Pair(self._new[index], old, self._schema.items)

    @cached_property
    def _old_items(self) -> dict[bytes, Any]:
        keyed = self._schema.list_type == "map" and type(self._old) is list
        return {self._key(item): item for item in reversed(self._old)} if keyed else {}

    def _key(self, item: Any) -> bytes:
        return dump_json(self._schema.key_of(item))

    def unchanged(self) -> bool:
        """An object with a field that the schema does not describe never counts as unchanged."""
        new, old = self._new, self._old
        if type(new) is dict and type(old) is dict:
            parts = map(self.field, new)
        elif type(new) is list and self._old_items:
            parts = map(self.item, range(len(new)))
        else:
            return equal(new, old)
        return len(new) == len(old) and all(part and part.unchanged() for part in parts)
