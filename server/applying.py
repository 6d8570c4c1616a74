"""Applies a set of manifests from inside, as `--load` and `Cluster.apply` do."""

from typing import TYPE_CHECKING

import orjson

from ..registry.assembly import Registry
from ..registry.catalog.resource import Resource
from ..registry.gocompat.text import quote
from ..registry.meta import errors
from ..registry.meta.errors import ApiError
from ..registry.meta.objects import Object
from ..registry.meta.users import ADMIN
from ..registry.rest.client import Client
from ..registry.schema.body import JSON, read_object

if TYPE_CHECKING:
    from .instance import Instance

MANAGER = "kubesim"
# What other objects cannot be created without goes first, wherever it stands in the files.
_AWAITED = ("Namespace", "CustomResourceDefinition")  # until it has its service account, or is established
_FOUNDATIONS = (*_AWAITED, "PriorityClass", "RuntimeClass", "ServiceAccount", "ConstraintTemplate")


async def apply_all(
    instance: "Instance",
    objects: list[Object],
    *,
    namespace: str = "default",
    manager: str = MANAGER,
    force: bool = False,
    server_side: bool = True,
    warnings: list[str] | None = None,
) -> list[Object]:
    """The stored objects, in the order given. An ApiError has a note that names the object."""
    registry, results = instance.registry, {}
    client = Client(registry.catalog, ADMIN, manager, warnings)
    ordered = sorted(enumerate(objects), key=lambda entry: _rank(entry[1]))
    last_awaited = [index for index, obj in ordered if obj.get("kind") in _AWAITED][-1:]
    for index, obj in ordered:
        try:
            resource, obj = locate(registry, obj, namespace)
            if not obj["metadata"].get("name"):
                results[index] = await client.create(resource, obj)
            elif server_side:
                results[index] = await client.apply(resource, obj, force=force)
            else:
                results[index] = await apply_client_side(client, resource, obj)
        except ApiError as error:
            error.add_note(f"applying {obj.get('kind')} {quote(str((obj.get('metadata') or {}).get('name') or ''))}")
            raise
        if index in last_awaited:
            await instance.controllers.settle()
    return [results[index] for index in range(len(objects))]


def _rank(obj: Object) -> int:
    return _FOUNDATIONS.index(obj["kind"]) if obj.get("kind") in _FOUNDATIONS else len(_FOUNDATIONS)


def locate(registry: Registry, obj: Object, namespace: str) -> tuple[Resource, Object]:
    """The resource that an object belongs to, and the object with a namespace if it needs one."""
    api_version, kind, meta = obj.get("apiVersion"), obj.get("kind"), obj.get("metadata") or {}
    if not (isinstance(api_version, str) and isinstance(kind, str) and isinstance(meta, dict)):
        raise errors.bad_request("an object needs an apiVersion, a kind and metadata")
    resource = registry.catalog.of_kind(api_version, kind)
    if resource is None:
        why = f"no matches for kind {quote(kind)} in version {quote(api_version)}; ensure CRDs are installed first"
        raise ApiError(404, "NotFound", why)
    if resource.namespaced and not meta.get("namespace"):
        meta = meta | {"namespace": namespace}
    return resource, obj | {"metadata": meta}


async def apply_client_side(client: Client, resource: Resource, obj: Object) -> Object:
    from ..manifests.merge.apply import client_side_apply

    read_object(orjson.dumps(obj), JSON, resource.endpoints[""].codec, "Strict", [])  # kubectl refuses unknown fields
    while True:
        try:
            remote = await client.get(resource, obj["metadata"].get("namespace", ""), obj["metadata"]["name"])
        except ApiError as error:
            if error.code != 404:
                raise
            return await client.create(resource, client_side_apply(obj, None))
        try:
            return await client.update(resource, client_side_apply(obj, remote))
        except ApiError as error:
            if error.code != 409 or obj["metadata"].get("resourceVersion") or errors.MODIFIED not in error.message:
                raise
