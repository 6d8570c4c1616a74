"""What a newer version does to the objects that it finds, as the real server does when a cluster is upgraded."""

import uuid
from collections.abc import Iterable, Iterator

import orjson

from ...storage.log import Edit, Log
from ...storage.record import Record
from ..catalog.catalog import Catalog
from ..catalog.resource import Resource
from ..gocompat.text import dump_json
from ..meta.objects import Object, annotations_of, labels_of
from ..rest import records
from .api_services import API_SERVICES, AUTOMANAGED
from .flow_control import AUTOUPDATE
from .placeholder import NOW
from .planting import completed
from .roles import reconciled_role

_FLOW_CONTROL = ("flowschemas.flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io")


def reread_objects(log: Log, catalog: Catalog) -> Iterator[Edit]:
    """The real server decodes and defaults an object whenever it reads it. Here that is done once."""
    for resource in catalog.stored():
        for record in log.records(resource.storage) if resource.builtin else ():
            obj = _as_read_now(resource, record)
            if dump_json(obj) != record.data:
                yield _write(resource, obj)


def _as_read_now(resource: Resource, record: Record) -> Object:
    scheme, obj = resource.scheme, resource.scheme.read(record)
    # A beta version that has gone had the fields of the one that replaced it.
    codec = scheme.codecs.get(obj["apiVersion"]) or scheme.codecs[scheme.storage_version]
    obj = scheme.convert(codec.decode(obj, []), scheme.storage_version)
    stored = scheme.codecs[scheme.storage_version]
    stored.default(obj)
    return stored.shape(obj)


def renew_defaults(log: Log, catalog: Catalog, templates: Iterable[Object], now: str) -> Iterator[Edit]:
    """Create the default objects that are missing, bring the others up to date, and remove those that have gone."""
    defaults = set()
    for template in templates:
        resource, model = catalog.of_kind(template["apiVersion"], template["kind"]), completed(catalog, template)
        assert resource is not None
        defaults.add((model.resource, model.key))
        wanted = orjson.loads(model.data.replace(NOW.encode(), now.encode()))
        if (record := log.get(model.resource, model.key)) is None:
            wanted["metadata"]["uid"] = str(uuid.uuid4())
            yield _write(resource, wanted)
        elif (renewed := _renewed(orjson.loads(record.data), wanted)) != orjson.loads(record.data):
            yield _write(resource, resource.scheme.codecs[resource.api_version].shape(renewed))
    for record in (record for name in (API_SERVICES, *_FLOW_CONTROL) for record in log.records(name)):
        if (record.resource, record.key) not in defaults and _is_the_servers_own(orjson.loads(record.data)):
            yield Edit(record.resource, record.key, None)


def _renewed(obj: Object, wanted: Object) -> Object:
    if "spec" not in wanted:
        return reconciled_role(obj, wanted)
    if _is_the_servers_own(obj) and obj["spec"] != wanted["spec"]:
        obj["spec"] = wanted["spec"]
        if "generation" in obj["metadata"]:
            obj["metadata"]["generation"] += 1
    return obj


def _is_the_servers_own(obj: Object) -> bool:
    return labels_of(obj).get(AUTOMANAGED) == "onstart" or annotations_of(obj).get(AUTOUPDATE) == "true"


def _write(resource: Resource, obj: Object) -> Edit:
    return Edit(resource.storage, records.key_for(obj), records.builder(resource, obj))
