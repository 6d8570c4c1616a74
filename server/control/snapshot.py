"""A cluster's objects at one moment, and how to get back to them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import orjson

from ...registry.gocompat.text import dump_json
from ...registry.meta import errors
from ...registry.meta.objects import Object
from ...storage.errors import StorageError
from ...storage.formats import FORMAT_1_KUBERNETES
from ...storage.log import Edit, Log
from ...storage.record import Record

# Other objects depend on these, so they come first and go last.
_FOUNDATIONS = ("customresourcedefinitions.apiextensions.k8s.io", "namespaces")


@dataclass(frozen=True)
class Snapshot:
    """It shares its records with the cluster, so it is cheap to take and to keep."""

    records: tuple[Record, ...]
    kubernetes_version: str = FORMAT_1_KUBERNETES

    @classmethod
    def of(cls, log: Log, kubernetes_version: str = FORMAT_1_KUBERNETES) -> "Snapshot":
        records = (record for resource in log.resources() for record in log.records(resource))
        return cls(tuple(sorted(records, key=lambda record: record.revision)), kubernetes_version)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Snapshot":
        """Raises StorageError."""
        from .snapshot_file import read

        return cls(*read(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file holds Secrets, so only its owner can read it. Raises StorageError."""
        from .snapshot_file import encode, write

        write(Path(path), encode(self.records, self.kubernetes_version))

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self.records)} objects>"


async def restore(log: Log, snapshot: Snapshot) -> None:
    """Write the difference as new revisions, all at once, so that watchers see it as ordinary events."""
    try:
        await log.write_together(partial(_difference, log, snapshot))
    except StorageError as error:
        raise errors.internal_error(str(error)) from error


def _difference(log: Log, snapshot: Snapshot) -> Iterator[Edit]:
    current = {(record.resource, record.key): record for record in Snapshot.of(log).records}
    leaving, arriving = [], []
    for wanted in snapshot.records:
        record = current.pop((wanted.resource, wanted.key), None)
        if record is wanted:
            continue
        obj, found = _content(wanted), record and _content(record)
        if record and found and found["metadata"].get("uid") != obj["metadata"].get("uid"):
            leaving.append(record)  # another object that took the name
        if found != obj:
            arriving.append(Edit(wanted.resource, wanted.key, partial(_at_revision, wanted, obj)))
    leaving += current.values()
    for record in sorted(leaving, key=lambda record: (record.resource in _FOUNDATIONS, -record.revision)):
        yield Edit(record.resource, record.key, None)
    yield from sorted(arriving, key=lambda edit: edit.resource not in _FOUNDATIONS)


def _content(record: Record) -> Object:
    obj: Object = orjson.loads(record.data)
    obj["metadata"]["resourceVersion"] = ""
    return obj


def _at_revision(record: Record, obj: Object, revision: int) -> Record:
    obj["metadata"]["resourceVersion"] = str(revision)
    return replace(record, revision=revision, data=bytes(memoryview(dump_json(obj))))
