"""Stores objects as they are, with no admission and no field manager, as a restore does."""

import uuid
from collections.abc import Iterable

from ...registry.assembly import Registry
from ...registry.catalog.resource import Resource
from ...registry.gocompat.text import quote
from ...registry.meta import errors
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, clone
from ...registry.rest import records
from ...registry.rest.resources import store_of
from ...registry.schema.errors import DecodeError
from ...storage.log import Edit
from .gaps import fill_gaps


async def edit_for(registry: Registry, obj: Object) -> Edit:
    """Raises ApiError for an object that cannot be served, or that the controllers could not rely on."""
    resource = registry.catalog.of_kind(obj["apiVersion"], obj["kind"])
    if resource is None:
        raise ApiError(404, "NotFound", f"no such kind is served in {quote(obj['apiVersion'])}; is its CRD missing?")
    if "watch" not in resource.facts["verbs"]:
        raise errors.bad_request("objects of this kind are computed, not stored")
    scheme = resource.scheme
    obj = scheme.convert(_completed(resource, obj, registry.clock.timestamp()), scheme.hub(resource.api_version))
    _validate(resource, obj)
    (stored,) = await scheme.convert_all([obj], scheme.storage_version)
    stored = scheme.codecs[scheme.storage_version].shape(stored)
    return Edit(resource.storage, records.key_for(stored), records.builder(resource, stored))


def _completed(resource: Resource, sent: Object, now: str) -> Object:
    codec = resource.endpoints[""].codec
    try:
        obj = codec.decode(sent, [])
    except DecodeError as error:
        raise errors.bad_request(str(error)) from None
    codec.default(obj)
    fill_gaps(resource.storage, obj)
    meta, namespace = obj["metadata"], obj["metadata"].pop("namespace", "")
    meta |= {"namespace": namespace or "default"} if resource.namespaced else {}
    meta |= {"uid": meta.get("uid") or str(uuid.uuid4()), "creationTimestamp": meta.get("creationTimestamp") or now}
    meta["resourceVersion"] = "1"
    if store_of(resource).strategy.generation_follows:
        meta.setdefault("generation", 1)
    return codec.shape(obj)


def _validate(resource: Resource, obj: Object) -> None:
    """As an update that changes nothing, which lets pass what was valid when it was stored."""
    strategy = store_of(resource).strategy
    try:
        faults = [*strategy.validate_update(obj, clone(obj))] or [*strategy.validate_metadata(obj)]
    except (LookupError, TypeError):  # an update's rules rely on the required fields of the old object
        if not (faults := [*strategy.validate_create(obj)]):
            raise
    errors.refuse_invalid(resource.qualified_kind, obj["metadata"].get("name", ""), faults)


async def commit(registry: Registry, edits: Iterable[Edit]) -> None:
    """An object that has the same name goes first, so that watchers never see a uid change."""
    latest, log = {edit[:2]: edit for edit in edits}, registry.log
    await log.write_together(lambda: [*(Edit(*place, None) for place in latest if log.get(*place)), *latest.values()])
