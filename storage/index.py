"""The current records of one resource, with an inverted index of their labels and fields."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from .record import Pairs, Record


class Index:
    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self._labels = _Postings()
        self._fields = _Postings()
        self._is_inverted = False  # most resources are never selected from
        self._sorted: list[str] | None = None

    def put(self, key: str, record: Record | None) -> int:
        """Replace, add or (with None) remove. Returns how many more records there are."""
        old = self.records.get(key)
        if record is None:
            self.records.pop(key, None)
        else:
            self.records[key] = record
        if old is None or record is None:
            self._sorted = None
        if self._is_inverted:
            self._invert(key, old, record)
        return (record is not None) - (old is not None)

    def _invert(self, key: str, old: Record | None, new: Record | None) -> None:
        self._labels.move(key, old.labels if old else {}, new.labels if new else {})
        self._fields.move(key, old.fields if old else {}, new.fields if new else {})

    def candidates(self, labels: Pairs, fields: Pairs, start: str = "") -> Iterator[Record]:
        """In order of key from `start`: the records that have these pairs, apart from any with an empty value."""
        if (labels or fields) and not self._is_inverted:
            self._is_inverted = True
            for key, record in self.records.items():
                self._invert(key, None, record)
        postings = [*self._labels.lookup(labels), *self._fields.lookup(fields)]
        narrowest = min(postings, key=len, default=None)
        if narrowest is not None and len(narrowest) * 4 < len(self.records):
            keys = sorted(narrowest)
        else:
            keys = self._sorted = self._sorted or sorted(self.records)
        found: Iterator[str] = islice(keys, bisect_left(keys, start), None)
        for posting in postings:
            if len(posting) < len(self.records):
                found = filter(posting.__contains__, found)
        return map(self.records.__getitem__, found)


class _Postings:
    """Which keys have each pair. Most pairs belong to one key, which is then held without a set around it."""

    def __init__(self) -> None:
        self._keys: dict[str, dict[str, str | set[str]]] = {}

    def lookup(self, pairs: Pairs) -> Iterator[set[str]]:
        for name, value in pairs.items():
            if value:  # an empty field is left out of its record
                found = self._keys.get(name, {}).get(value, set())
                yield {found} if isinstance(found, str) else found

    def move(self, key: str, old: Pairs, new: Pairs) -> None:
        if old == new:
            return
        for name, value in old.items():
            if new.get(name) != value:
                self._remove(key, name, value)
        for name, value in new.items():
            if old.get(name) != value:
                by_value = self._keys.setdefault(name, {})
                found = by_value.setdefault(value, key)
                if isinstance(found, set):
                    found.add(key)
                elif found != key:
                    by_value[value] = {found, key}

    def _remove(self, key: str, name: str, value: str) -> None:
        by_value = self._keys[name]
        found = by_value[value]
        if isinstance(found, set) and len(found) > 1:
            found.remove(key)
            return
        del by_value[value]
        if not by_value:
            del self._keys[name]
