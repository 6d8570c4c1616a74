"""The verbs on one object: each reads its options and its body, and calls the registry."""

from functools import lru_cache

from ..registry.meta import errors
from ..registry.meta.metadata import MAX_MANAGER_BYTES
from ..registry.meta.objects import Object
from ..registry.patch.request import APPLY_PATCH, JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH
from ..registry.rest import writes
from ..registry.rest.options import check_delete_options, check_write_options, flag
from ..registry.rest.request import Reply, Request
from ..registry.rest.resources import handler_of
from ..registry.schema.body import media_type_of, read_delete_options, read_object
from . import query
from .target import Target
from .transport.messages import HttpRequest


def _set_options(http: HttpRequest, request: Request, kind: str, *, is_apply: bool = False) -> None:
    request.options = query.write_options(http.query, patch=kind == "PatchOptions")
    check_write_options(kind, request.options, is_apply=is_apply)
    request.manager = request.options.get("fieldManager") or _manager_of(http.headers.get("User-Agent", ""))


@lru_cache(maxsize=256)
def _manager_of(user_agent: str) -> str:
    name = user_agent.partition("/")[0].encode(errors="surrogateescape").decode(errors="replace")
    printable = "".join(filter(str.isprintable, name))
    return printable.encode()[:MAX_MANAGER_BYTES].decode(errors="ignore")


async def _read_object(target: Target, request: Request, options_kind: str) -> Object:
    body = await target.body()
    _set_options(target.http, request, options_kind)
    content_type = target.http.headers.get("Content-Type", "")
    return read_object(body, content_type, request.endpoint.codec, request.validation, request.warnings)


async def _get(_: Target, request: Request) -> Reply:
    if flag(request.query, "export"):
        raise errors.bad_request("the export parameter, deprecated since v1.14, is no longer supported")
    return await handler_of(request.endpoint).get(request)


async def _create(target: Target, request: Request) -> Reply:
    media_type_of(target.http.headers.get("Content-Type", ""))  # only a create refuses this ahead of its options
    obj, access = await _read_object(target, request, "CreateOptions"), target.access
    access.name = target.name or obj["metadata"].get("name", "")  # for the request log
    reply = await writes.create(request, obj)
    if reply.record and not access.name:
        access.name = reply.record.key.rpartition("/")[2]
    return reply


async def _update(target: Target, request: Request) -> Reply:
    return await writes.replace(request, await _read_object(target, request, "UpdateOptions"))


async def _patch(target: Target, request: Request) -> Reply:
    style = target.http.headers.get("Content-Type", "").partition(";")[0]
    styles = [JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, APPLY_PATCH]
    if not request.endpoint.resource.scheme.codecs[request.endpoint.resource.api_version].typed:
        styles.remove(STRATEGIC_PATCH)
        if style not in styles:
            raise errors.unsupported_media_type(styles)
    elif style not in styles:  # for built-in kinds, the real server's router refuses it first
        raise errors.ApiError(415, "UnsupportedMediaType", "415: Unsupported Media Type", {})
    body = await target.body()
    _set_options(target.http, request, "PatchOptions", is_apply=style == APPLY_PATCH)
    return await writes.patch(request, style, body)


async def set_delete_options(target: Target, request: Request) -> None:
    if body := await target.body():
        refusal = errors.bad_request if request.endpoint.resource.features.since("1.35") else errors.unclassified
        request.options = read_delete_options(body, target.http.headers.get("Content-Type", ""), refusal)
    else:
        request.options = query.delete_options(target.http.query)
    check_delete_options(request.options)


async def _delete(target: Target, request: Request) -> Reply:
    await set_delete_options(target, request)
    return await handler_of(request.endpoint).delete(request)


ON_ONE_OBJECT = {"get": _get, "create": _create, "update": _update, "patch": _patch, "delete": _delete}
