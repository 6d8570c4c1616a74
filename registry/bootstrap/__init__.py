"""The objects that a new cluster starts with.

Each module has `objects(registry)`, which yields them complete, with their defaults. They are trusted, and skip the
write path to keep the start short. Those without managedFields are given the API server's.
"""

import uuid
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import orjson

from .. import records
from ..fieldmanager.fieldset import FieldSet
from ..fieldmanager.manager import FieldManager
from ..meta.objects import Object
from ..schema.table import kind_node
from ..scheme import Codec, Scheme
from . import api_services, flow_control, namespaces, network, priorities, roles
from .placeholder import NOW

if TYPE_CHECKING:
    from ..registry import Registry

_SOURCES = (namespaces, network, priorities, roles, flow_control, api_services)


async def seed(registry: "Registry") -> None:
    await plant(registry, (obj for source in _SOURCES for obj in source.objects(registry)), "kube-apiserver")


async def plant(registry: "Registry", templates: Iterable[Object], manager: str) -> None:
    now, builds = registry.clock.timestamp(), []
    for template in templates:
        obj = orjson.loads(_completed(orjson.dumps(template), manager).replace(NOW.encode(), now.encode()))
        obj["metadata"]["uid"] = str(uuid.uuid4())
        resource = registry.catalog.of_kind(obj["apiVersion"], obj["kind"])
        assert resource is not None
        builds.append(records.builder(resource, obj))
    await registry.log.seed(builds)


@lru_cache(maxsize=1024)
def _completed(template: bytes, owner: str) -> bytes:
    """Shaped and owned. Remembered, since one process starts many clusters with the same objects."""
    obj: Object = orjson.loads(template)
    manager, codec = _tools(obj["apiVersion"], obj["kind"])
    obj["metadata"] |= {"uid": "-", "resourceVersion": "-", "creationTimestamp": NOW}
    if "managedFields" not in obj["metadata"]:
        obj["metadata"]["managedFields"] = manager.update(None, codec.shape(obj), owner, NOW)
    return orjson.dumps(codec.shape(obj))


@lru_cache
def _tools(api_version: str, kind: str) -> tuple[FieldManager, Codec]:
    node = kind_node(api_version, kind)
    assert node is not None
    codec = Codec(api_version, kind, node)
    return FieldManager(Scheme(codec), api_version, "", FieldSet.of("status")), codec
