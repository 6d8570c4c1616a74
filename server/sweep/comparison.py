"""How a run's end state differs from the clean one. What two clean runs disagree on is left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import orjson

from ...storage.record import Record, key_of
from ..control.request_log import shorten
from .masking import Path
from .state import EndState, plural_of

Fields = dict[Path, list[str]]


class Identity(NamedTuple):
    resource: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.resource} {key_of(self.namespace, self.name)}"


class _Alike:
    """The objects of one state that only a generated or random name tells apart. Most often that is one object."""

    def __init__(self, state: EndState) -> None:
        self.records: list[Record] = []
        self._state = state

    @property
    def were_written(self) -> bool:
        return any(record.revision > self._state.first_revision for record in self.records)

    @cached_property
    def fields(self) -> Fields:
        values = defaultdict(list)
        for record in self.records:
            for path, value in self._state.mask.fields(orjson.loads(record.data)):
                values[path].append(value)
        return {path: sorted(found) for path, found in values.items()}


class Baseline:
    def __init__(self, first: EndState, second: EndState, ignore: Sequence[str]) -> None:
        self._ignored = [entry.partition(":")[::2] for entry in ignore]
        one, other = ({_identity(state, record) for record in state.records} for state in (first, second))
        self._namespaces = _Steady({found.namespace for found in one}, {found.namespace for found in other})
        self._names = {
            resource: _Steady(*({found.name for found in run if found.resource == resource} for run in (one, other)))
            for resource in {found.resource for found in one ^ other}
        }
        self._first, self._second = self._grouped(first), self._grouped(second)

    def differences(self, state: EndState) -> list[str]:
        found = self._grouped(state)
        identities = (identity for identity in sorted({*self._first, *found}) if not self._ignores(identity))
        return [line for identity in identities for line in self._compare(identity, found[identity])]

    def _grouped(self, state: EndState) -> dict[Identity, _Alike]:
        groups: dict[Identity, _Alike] = defaultdict(lambda: _Alike(state))
        for record in state.records:
            resource, namespace, name = _identity(state, record)
            name = self._names[resource].mask(name) if resource in self._names else name
            groups[Identity(resource, self._namespaces.mask(namespace), name)].records.append(record)
        return groups

    def _compare(self, identity: Identity, found: _Alike) -> Iterator[str]:
        first, second = self._first[identity], self._second[identity]
        count, expected = len(found.records), len(first.records)
        if expected != len(second.records):
            return
        if count != expected:
            what = "missing" if count < expected else "duplicate" if expected else "leak"
            yield f"{what}: {identity} ({count}, and {expected} in the clean run)"
        elif found.were_written or first.were_written:
            for path in _changed_paths(first.fields, second.fields, found.fields):
                if not self._ignores(identity, path):
                    now, clean = (_shown(identity, alike.fields.get(path)) for alike in (found, first))
                    yield f"changed: {identity}: {'.'.join(path)} is {now}, and {clean} in the clean run"

    def _ignores(self, identity: Identity, path: Path = ()) -> bool:
        names, dotted = (identity.resource, plural_of(identity.resource)), f"{'.'.join(path)}."
        return any(name in names and (not field or dotted.startswith(f"{field}.")) for name, field in self._ignored)


class _Steady:
    """If the clean runs had different names, some are random, and any that was not in both may be such a one."""

    def __init__(self, one: set[str], other: set[str]) -> None:
        self._known = None if one == other else one & other

    def mask(self, name: str) -> str:
        return name if self._known is None or name in self._known else "*"


def _identity(state: EndState, record: Record) -> Identity:
    namespace, _, name = state.mask.text(record.key).rpartition("/")
    return Identity(record.resource, namespace, name)


def _changed_paths(first: Fields, second: Fields, found: Fields) -> Iterator[Path]:
    # A key that only one clean run has may be random, so nothing in its map or list can be judged.
    unshared = _with_ancestors(first) ^ _with_ancestors(second)
    unsteady = {path[:-1] or path for path in unshared}
    for path in sorted({*first, *found}):
        if unsteady.isdisjoint(_with_ancestors([path])):
            is_random = first.get(path) != second.get(path)
            if path not in found if is_random else found.get(path) != first.get(path):
                yield path


def _with_ancestors(paths: Iterable[Path]) -> set[Path]:
    return {path[:end] for path in paths for end in range(1, len(path) + 1)}


def _shown(identity: Identity, values: list[str] | None) -> str:
    if values is None:
        return "absent"
    return "a secret value" if identity.resource == "secrets" else shorten(", ".join(values))
