"""Puts trusted objects straight into the log. Each is completed once in a process, and stamped for each cluster."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import orjson

from ...storage.log import Log
from ...storage.record import Pairs, Record
from ..catalog.catalog import Catalog
from ..fieldmanager.fieldset import FieldSet
from ..fieldmanager.manager import FieldManager
from ..meta.clock import Clock
from ..meta.memo import remember
from ..meta.objects import Object, clone
from ..rest import records
from ..schema.scheme import Codec, Scheme
from ..schema.table import Table
from .placeholder import NOW, PLACEHOLDERS

Values = Mapping[str | int, str | int]  # by placeholder

_IDENTITY = b'"uid":"-","resourceVersion":"0"', b'"uid":"%(uid)b","resourceVersion":"%(revision)d"'
_BLANKS = [(text, b"%(" + text + b")b") for text in map(orjson.dumps, PLACEHOLDERS)]
_VARIANTS = bytes.maketrans(b"0123456789abcdef", b"89ab" * 4)
_MAX_BATCHES = 256


class _Model(NamedTuple):
    resource: str
    key: str
    form: bytes  # its JSON, for `%` to fill in
    labels: Pairs
    fields: Pairs


_batches: dict[Hashable, list[_Model]] = {}  # one process starts many clusters with the same objects


class Planter:
    def __init__(self, log: Log, clock: Clock, catalog: Catalog) -> None:
        self._log = log
        self._clock = clock
        self._catalog = catalog

    async def plant(self, templates: Iterable[Object], manager: str, known_as: Hashable, values: Values) -> None:
        """`known_as` is all that the templates follow from, besides the features. If it is known, they are not read."""
        known_as = known_as, manager, self._catalog.features
        if (models := _batches.get(known_as)) is None:
            models = [_model_of(completed(self._catalog, template, manager)) for template in templates]
            remember(_batches, known_as, models, limit=_MAX_BATCHES)
        await self._log.seed(lambda first: _stamped(models, first, {**values, NOW: self._clock.timestamp()}))


def completed(catalog: Catalog, template: Object, owner: str = "kube-apiserver") -> Record:
    """Shaped and owned, with placeholders for what differs between clusters."""
    manager, codec = _tools(catalog.table, template["apiVersion"], template["kind"])
    meta = template["metadata"] | {"uid": "-", "resourceVersion": "0", "creationTimestamp": NOW}
    obj = codec.shape(clone(template | {"metadata": meta}))
    if "managedFields" not in meta and (owners := manager.update(None, obj, owner, NOW)):
        obj["metadata"]["managedFields"] = owners
    resource = catalog.of_kind(obj["apiVersion"], obj["kind"])
    assert resource is not None
    return records.builder(resource, obj)(0)


def _model_of(record: Record) -> _Model:
    form = record.data.replace(b"%", b"%%").replace(*_IDENTITY, 1)
    for placeholder, blank in _BLANKS:
        form = form.replace(placeholder, blank)
    return _Model(record.resource, record.key, form, record.labels, record.fields)


def _stamped(models: list[_Model], first_revision: int, values: Values) -> Iterator[Record]:
    filling: dict[bytes, bytes | int] = {orjson.dumps(name): orjson.dumps(value) for name, value in values.items()}
    for revision, uid, (resource, key, form, labels, fields) in zip(count(first_revision), _uids(len(models)), models):
        filling[b"uid"], filling[b"revision"] = uid, revision
        yield Record(resource, key, revision, form % filling, labels, fields)


def _uids(number: int) -> list[bytes]:
    """Random UUIDs, all cut from one text."""
    text = bytearray(os.urandom(19 * number).hex(), "ascii")  # 38 characters for each
    text[19::38] = text[19::38].translate(_VARIANTS)
    for place, character in {8: b"-", 13: b"-", 14: b"4", 18: b"-", 23: b"-", 36: b" ", 37: b" "}.items():
        text[place::38] = character * number
    return bytes(text).split()


@lru_cache
def _tools(table: Table, api_version: str, kind: str) -> tuple[FieldManager, Codec]:
    node = table.kind_node(api_version, kind)
    assert node is not None
    codec = Codec(api_version, kind, node)
    return FieldManager(Scheme(codec), api_version, "", FieldSet.of("status")), codec
