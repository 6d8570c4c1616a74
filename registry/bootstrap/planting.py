"""Puts trusted objects straight into the log. Each is completed once in a process, and stamped for each cluster."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import orjson

from ...storage.log import Log
from ...storage.record import Record
from ..catalog.catalog import Catalog
from ..fieldmanager.fieldset import FieldSet
from ..fieldmanager.manager import FieldManager
from ..meta.clock import Clock
from ..meta.memo import remember
from ..meta.names import new_uid
from ..meta.objects import Object, clone
from ..rest import records
from ..schema.scheme import Codec, Scheme
from ..schema.table import Table
from ..versions.features import Features
from .placeholder import NOW

_MAX_MODELS, _MAX_SHARED = 2048, 32
_models: dict[tuple[bytes, str, Table], Record] = {}  # one process starts many clusters with the same objects
_shared: dict[tuple[object, Features], list[Record]] = {}


async def plant(log: Log, clock: Clock, catalog: Catalog, templates: Iterable[Object], manager: str) -> None:
    await plant_models(log, clock, [model_of(catalog, template, manager) for template in templates])


async def plant_models(log: Log, clock: Clock, models: list[Record]) -> None:
    now = clock.timestamp().encode()
    await log.seed([partial(_copy, model, now) for model in models])


def shared_models(catalog: Catalog, source: Callable[..., Iterable[Object]]) -> list[Record]:
    """Of objects that follow from the features alone, so that a later cluster need not even list them."""
    known_as = source, catalog.features
    if known_as not in _shared:
        models = [_model(catalog, clone(obj), "kube-apiserver") for obj in source(features=catalog.features)]
        remember(_shared, known_as, models, limit=_MAX_SHARED)
    return _shared[known_as]


def model_of(catalog: Catalog, template: Object, manager: str = "kube-apiserver") -> Record:
    known_as = orjson.dumps(template), manager, catalog.table
    if (model := _models.get(known_as)) is None:
        model = remember(_models, known_as, _model(catalog, orjson.loads(known_as[0]), manager), limit=_MAX_MODELS)
    return model


def _model(catalog: Catalog, obj: Object, owner: str) -> Record:
    """Shaped and owned, with placeholders for what differs between clusters."""
    manager, codec = _tools(catalog.table, obj["apiVersion"], obj["kind"])
    obj["metadata"] |= {"uid": "-", "resourceVersion": "0", "creationTimestamp": NOW}
    if "managedFields" not in obj["metadata"]:
        obj["metadata"]["managedFields"] = manager.update(None, codec.shape(obj), owner, NOW)
    resource = catalog.of_kind(obj["apiVersion"], obj["kind"])
    assert resource is not None
    return records.builder(resource, codec.shape(obj))(0)


def _copy(model: Record, now: bytes, revision: int) -> Record:
    identity = f'"uid":"{new_uid()}","resourceVersion":"{revision}"'.encode()
    data = model.data.replace(b'"uid":"-","resourceVersion":"0"', identity, 1).replace(NOW.encode(), now)
    return Record(model.resource, model.key, revision, data, model.labels, model.fields)


@lru_cache
def _tools(table: Table, api_version: str, kind: str) -> tuple[FieldManager, Codec]:
    node = table.kind_node(api_version, kind)
    assert node is not None
    codec = Codec(api_version, kind, node)
    return FieldManager(Scheme(codec), api_version, "", FieldSet.of("status")), codec
