"""The start of the write path: defaults, the field manager and mutating admission. A handler does the rest."""

from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

from ..catalog.resource import Endpoint
from ..fieldmanager.timestamps import readable
from ..meta import errors
from ..meta.objects import Object, copies
from ..meta.users import Access
from ..patch.request import APPLY_PATCH, patch_object, read_applied
from ..schema.scheme import ConversionPending
from .handler import Update
from .request import Reply, Request
from .resources import handler_of
from .store import place

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_SET_BY_THE_SERVER = ("uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink")


async def create(request: Request, obj: Object) -> Reply:
    """`obj` has been decoded by the endpoint's codec, and is changed."""
    return await finish_create(request, await begin_create(request, obj))


async def begin_create(request: Request, obj: Object) -> Object:
    """The steps before admission. They give the same result for the same request within one second."""
    meta = obj["metadata"]
    if not handler_of(request.endpoint).keeps_sent_identity:
        for name in _SET_BY_THE_SERVER:
            meta.pop(name, None)
    place(obj, request)
    _drop_repeated_owners(request, obj)
    return await _track(request, obj, None)


async def finish_create(request: Request, obj: Object) -> Reply:
    reply = await handler_of(request.endpoint).create(request, await _admit(request, obj, None))
    if reply.code == 200:
        reply.code = 201
    return reply


async def replace(request: Request, sent: Object) -> Reply:
    """`sent` is as for `create`."""
    _check_identity(request, sent)
    _drop_repeated_owners(request, sent)
    attempts = copies(sent)

    async def make(old: Object | None) -> Object:
        return await _admit(request, await _track(request, next(attempts), old), old)

    return await handler_of(request.endpoint).update(
        request, Update(make, _checker(request), uid=sent["metadata"].get("uid", ""))
    )


async def patch(request: Request, patch_type: str, body: bytes) -> Reply:
    if patch_type == APPLY_PATCH:
        return await _apply(request, body)
    endpoint = request.endpoint

    async def make(old: Object | None) -> Object:
        if old is None:
            raise errors.not_found(endpoint.resource.qualified, request.name)
        live = _as_served(endpoint, old)
        patched = patch_object(patch_type, body, live, endpoint.codec, request.validation, request.warnings)
        obj = await _track(request, patched, old)
        _check_identity(request, obj)
        return await _admit(request, obj, old)

    return await handler_of(request.endpoint).update(request, Update(make, _checker(request)))


async def _apply(request: Request, body: bytes) -> Reply:
    """The body is merged as it was sent and only then defaulted, so that the applier owns just what it wrote."""
    request.is_apply = True
    handler = handler_of(request.endpoint)
    endpoint, force = request.endpoint, bool(request.options.get("force"))
    applied = read_applied(body, request.validation, request.warnings)

    async def make(old: Object | None) -> Object:
        live = old and _as_served(endpoint, old)
        now = handler.clock.timestamp()
        obj = await _converting(handler.field_manager.apply, live, applied, request.manager, force, now)
        if old is None and (uid := obj["metadata"].get("uid")):
            why = f"uid mismatch: the provided object specified uid {uid}, and no existing object was found"
            raise errors.conflict(endpoint.resource.qualified, request.name, why)
        _check_identity(request, obj)
        request.shaper.default(endpoint.codec, obj)
        if old and not handler.kind_strategy.tells_empty_from_absent:
            obj = request.shaper.shape(endpoint.codec, obj, live)
        return await _admit(request, _in_hub(endpoint, obj), old)

    return await handler_of(request.endpoint).update(request, Update(make, _checker(request)))


def _checker(request: Request) -> Callable[[Object, Object | None], Awaitable[None]]:
    resource, handler = request.endpoint.resource, handler_of(request.endpoint)

    async def check(obj: Object, old: Object | None) -> None:
        if old is None:  # the request was authorised as an update or a patch
            where = (resource.group, resource.version, resource.plural, "", request.namespace, request.name)
            handler.authorizer.authorize(Access(request.user, "create", *where))
        await handler.admission.validate(request, obj, old)

    return check


async def _track(request: Request, obj: Object, old: Object | None) -> Object:
    """Default the object and record who now owns which fields. The result is in the hub version.

    An object that replaces another comes back shaped, so that the two compare. A new one keeps its empty lists,
    which some rules tell from absent ones.
    """
    endpoint, handler = request.endpoint, handler_of(request.endpoint)
    request.shaper.default(endpoint.codec, obj)
    sent_entries = obj["metadata"].get("managedFields")
    obj, live = _in_hub(endpoint, obj), old and _as_served(endpoint, old)
    shaped = request.shaper.shape(endpoint.codec, _as_served(endpoint, obj), live)
    tracked = shaped if shaped == obj else _with_empty_lists(shaped, obj)
    if old and shaped["apiVersion"] == obj["apiVersion"] and not handler.kind_strategy.tells_empty_from_absent:
        obj = shaped
    if sent_entries is not None:
        tracked["metadata"]["managedFields"] = sent_entries
    try:
        now = handler.clock.timestamp()
        entries = await _converting(handler.field_manager.update, live, tracked, request.manager, now)
    except errors.ApiError:  # an earlier manager's version cannot hold the object; the write goes on untracked
        entries = None
    if entries:
        obj["metadata"]["managedFields"] = entries
    else:
        obj["metadata"].pop("managedFields", None)
    return obj


def _with_empty_lists(shaped: Object, sent: Object) -> Object:
    """A list that Go always prints is stored as null if it is empty, but whoever sent `[]` owns it."""
    restored = dict(shaped)
    for name, value in shaped.items():
        if value is None and sent.get(name) == []:
            restored[name] = []
        elif type(value) is dict and type(inner := sent.get(name)) is dict and name != "metadata":
            restored[name] = _with_empty_lists(value, inner)
    return restored


async def _admit(request: Request, obj: Object, old: Object | None) -> Object:
    entries = obj["metadata"].get("managedFields")
    obj = await handler_of(request.endpoint).admission.mutate(request, obj, old)
    after = obj["metadata"].get("managedFields")
    if after and after != entries and (why := readable(after)):
        request.warnings.append(
            f".metadata.managedFields was in an invalid state after admission; this could be caused by an outdated "
            f"mutating admission controller; please fix your requests: {why}"
        )
        obj["metadata"]["managedFields"] = entries
    _drop_repeated_owners(request, obj, " after mutating admission happens")
    return obj


def _in_hub(endpoint: Endpoint, obj: Object) -> Object:
    return obj if obj["apiVersion"] == endpoint.hub else endpoint.scheme.convert(obj, endpoint.hub)


def _as_served(endpoint: Endpoint, obj: Object) -> Object:
    return obj if obj["apiVersion"] == endpoint.api_version else endpoint.scheme.convert(obj, endpoint.api_version)


async def _converting(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    while True:
        try:
            return work(*arguments)
        except ConversionPending as pending:
            await pending.fetch()


def _check_identity(request: Request, obj: Object) -> None:
    place(obj, request)
    name = obj["metadata"].get("name", "")
    if not name:
        raise errors.bad_request(
            f"the name of the object ({request.name} based on URL) was undeterminable: name must be provided"
        )
    if name != request.name:
        raise errors.bad_request(f"the name of the object ({name}) does not match the name on the URL ({request.name})")


def _drop_repeated_owners(request: Request, obj: Object, when: str = "") -> None:
    owners = obj["metadata"].get("ownerReferences")
    if not owners or len(owners) < 2:
        return
    kept: dict[tuple[object, ...], Object] = {}
    repeats = [owner["uid"] for owner in owners if kept.setdefault(tuple(sorted(owner.items())), owner) is not owner]
    if repeats:
        obj["metadata"]["ownerReferences"] = list(kept.values())
        request.warnings.append(
            f".metadata.ownerReferences contains duplicate entries{when}; API server dedups owner references in 1.20+, "
            f"and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: "
            f"{', '.join(repeats)}"
        )
