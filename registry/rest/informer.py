"""The objects of one resource, parsed and always current, for code that reads them often."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, TypeVar

import orjson

from ...storage.log import Log
from ...storage.record import PARSED, Change, Record, key_of
from ..meta.objects import Object

T = TypeVar("T")
Observer = Callable[[Object | None, Object | None], None]
Indexer = Callable[[Object], Iterable[Hashable]]


def by_namespace(obj: Object) -> Iterable[Hashable]:
    return (obj["metadata"].get("namespace", ""),)


def object_after(change: Change) -> Object | None:
    """For a listener of the log. They all share it, often with its writer, so never change it."""
    obj: Object | None = change.shared.get(PARSED)
    if obj is None and change.after:
        obj = change.shared[PARSED] = orjson.loads(change.after.data)
    return obj


class Informer:
    """Its objects are in the stored version and are shared: never change one."""

    def __init__(self, log: Log, resource: str) -> None:
        self.objects: dict[str, Object] = {record.key: orjson.loads(record.data) for record in log.records(resource)}
        # Each is called with the old object and the new; None stands for one that does not exist.
        self.observers: list[Observer] = []
        self._indexes: dict[Indexer, dict[Hashable, dict[str, Object]]] = {}
        self._derived: dict[Callable[..., Any], Any] = {}
        log.listen(resource, self._on_change)

    def get(self, namespace: str, name: str) -> Object | None:
        return self.objects.get(key_of(namespace, name))

    def all(self) -> Collection[Object]:
        """In no set order. Copy it before an await."""
        return self.objects.values()

    def in_namespace(self, namespace: str) -> Collection[Object]:
        return self.lookup(by_namespace, namespace)

    def lookup(self, indexer: Indexer, value: Hashable) -> Collection[Object]:
        """The objects for which `indexer` yields `value`. Its index is built once and then kept up."""
        index = self._indexes.get(indexer)
        if index is None:
            index = self._indexes[indexer] = {}
            for key, obj in self.objects.items():
                _reindex(index, indexer, key, None, obj)
        found = index.get(value)
        return found.values() if found else ()

    def derived(self, compute: Callable[[Collection[Object]], T]) -> T:
        """`compute` of all the objects, remembered until one of them changes."""
        if compute not in self._derived:
            self._derived[compute] = compute(self.all())
        result: T = self._derived[compute]
        return result

    def _on_change(self, change: Change) -> None:
        old = self.objects.get(change.key)
        new = object_after(change)
        if new is None:
            del self.objects[change.key]
        else:
            self.objects[change.key] = new
        self._derived.clear()
        for indexer, index in self._indexes.items():
            _reindex(index, indexer, change.key, old, new)
        for observer in self.observers:
            observer(old, new)


class InformerFactory:
    """One cluster's informers. Each is made when it is first asked for, and then shared."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._made: dict[str, Informer] = {}

    def __call__(self, resource: str) -> Informer:
        """By the resource's name in the log, such as "pods" or "deployments.apps"."""
        if resource not in self._made:
            self._made[resource] = Informer(self._log, resource)
        return self._made[resource]

    def object_in(self, record: Record) -> Object | None:
        """If an informer has it at this revision."""
        informer = self._made.get(record.resource)
        return (
            informer.objects[record.key] if informer and self._log.get(record.resource, record.key) is record else None
        )


def _reindex(
    index: dict[Hashable, dict[str, Object]], indexer: Indexer, key: str, old: Object | None, new: Object | None
) -> None:
    values = set(indexer(new)) if new else set()
    for value in set(indexer(old)) - values if old else ():
        del index[value][key]
        if not index[value]:
            del index[value]
    if new:
        for value in values:
            index.setdefault(value, {})[key] = new
