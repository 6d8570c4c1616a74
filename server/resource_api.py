"""The verbs on resources: from an HTTP request to a call on the registry, and back."""

from dataclasses import replace
from functools import lru_cache

from aiohttp import web

from ..registry import intake
from ..registry.handler import Connector
from ..registry.listing import ListOptions, named
from ..registry.meta import errors
from ..registry.meta.metadata import MAX_MANAGER_BYTES
from ..registry.options import check_delete_options, check_write_options
from ..registry.patch.request import APPLY_PATCH, JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH
from ..registry.registry import Registry
from ..registry.request import Reply, Request
from ..registry.resources import Endpoint
from ..registry.schema.body import read_delete_options, read_object
from . import query
from .negotiation import Form, negotiate
from .responses import add_warnings, encoded_response, error_response, text_response
from .target import Target
from .views import encode_page, encode_reply
from .watch_stream import WatchStream

MAX_BODY_BYTES = 3 * 2**20
_ON_COLLECTIONS = ("list", "watch", "create", "deletecollection")


class ResourceApi:
    def __init__(self, registry: Registry) -> None:
        self.streams: set[WatchStream] = set()
        self._catalog = registry.catalog
        self._catalog.listeners.append(self._end_orphaned_watches)

    def locate(self, target: Target) -> Endpoint | None:
        access = target.access
        resource = self._catalog.at(access.group, access.version, access.resource)
        endpoint = resource and resource.endpoints.get(access.subresource)
        if resource is None or endpoint is None or (target.beyond and not isinstance(endpoint.handler, Connector)):
            return None
        if target.namespace:
            return endpoint if resource.namespaced else None
        return None if resource.namespaced and target.name else endpoint

    async def serve(self, http: web.BaseRequest, target: Target, endpoint: Endpoint) -> web.StreamResponse:
        request = Request(target.access.user, endpoint, target.namespace, target.name, query=http.query)
        if endpoint.resource.warning:
            request.warnings.append(endpoint.resource.warning)
        try:
            response = await self._dispatch(http, request, target.access.verb)
        except errors.ApiError as error:
            response = error_response(error)
        if request.warnings and not response.prepared:
            add_warnings(response, request.warnings)
        return response

    async def _dispatch(self, http: web.BaseRequest, request: Request, verb: str) -> web.StreamResponse:
        handler = request.endpoint.handler
        if http.method == "HEAD" or not _allowed(request, verb):
            raise errors.method_not_allowed()
        if isinstance(handler, Connector):
            return text_response((await handler.connect(request)).text)
        form = negotiate(http.headers.get("Accept", ""))
        if verb == "watch":
            return await self._watch(http, request, form)
        if verb in ("list", "deletecollection"):
            options = query.list_options(http.query, watch=False)
            if verb == "deletecollection":
                await _read_delete_options(http, request)
            page = await (handler.list if verb == "list" else handler.delete_collection)(request, options)
            return encoded_response(await encode_page(request, page, form), 200, form.media_type)
        reply = await (handler.get(request) if verb == "get" else _WRITES[verb](http, request))
        if reply.record is None and reply.obj is None:
            return text_response(reply.text)
        return encoded_response(await encode_reply(request, reply, form), reply.code, form.media_type)

    async def _watch(self, http: web.BaseRequest, request: Request, form: Form) -> web.StreamResponse:
        options = query.list_options(http.query, watch=True)
        if request.name:
            options = _only(request, options)
        stream = WatchStream(http, request, await request.endpoint.handler.watch(request, options), form)
        self.streams.add(stream)
        try:
            return await stream.serve(options)
        finally:
            self.streams.discard(stream)

    def _end_orphaned_watches(self) -> None:
        for stream in self.streams:
            resource = stream.request.endpoint.resource
            if self._catalog.at(resource.group, resource.version, resource.plural) is not resource:
                stream.watch.end()


def _allowed(request: Request, verb: str) -> bool:
    endpoint = request.endpoint
    if verb not in endpoint.verbs:
        return False
    if endpoint.subresource or verb == "watch":
        return True
    if bool(request.name) == (verb in _ON_COLLECTIONS):
        return False
    return verb == "list" or bool(request.namespace) or not endpoint.resource.namespaced


def _only(request: Request, options: ListOptions) -> ListOptions:
    """For the older form of a watch, which has the name in its path."""
    for term in options.fields.requirements:
        request.endpoint.resource.strategy.field_label(term.key)
    if not options.fields:
        return replace(options, fields=named(request.name))
    if options.fields.exact().get("metadata.name") != request.name:
        raise errors.bad_request(
            "fieldSelector metadata.name doesn't match requested name. When specifying both a name and a "
            "fieldSelector, the fieldSelector metadata.name must match the name."
        )
    return options


async def read_body(http: web.BaseRequest, limit: int = MAX_BODY_BYTES) -> bytes:
    chunks, size = [], 0
    while size <= limit and (chunk := await http.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    if size > limit:
        raise errors.too_large(f"limit is {limit}")
    return b"".join(chunks)


def _set_options(http: web.BaseRequest, request: Request, kind: str, *, is_apply: bool = False) -> None:
    request.options = query.write_options(http.query, patch=kind == "PatchOptions")
    check_write_options(kind, request.options, is_apply=is_apply)
    request.manager = request.options.get("fieldManager") or _manager_of(http.headers.get("User-Agent", ""))


@lru_cache(maxsize=256)
def _manager_of(user_agent: str) -> str:
    printable = "".join(filter(str.isprintable, user_agent.partition("/")[0]))
    return printable.encode()[:MAX_MANAGER_BYTES].decode(errors="ignore")


async def _read_object(http: web.BaseRequest, request: Request, options_kind: str) -> dict[str, object]:
    body = await read_body(http)
    _set_options(http, request, options_kind)
    content_type = http.headers.get("Content-Type", "")
    return read_object(body, content_type, request.endpoint.codec, request.validation, request.warnings)


async def _create(http: web.BaseRequest, request: Request) -> Reply:
    return await intake.create(request, await _read_object(http, request, "CreateOptions"))


async def _update(http: web.BaseRequest, request: Request) -> Reply:
    return await intake.replace(request, await _read_object(http, request, "UpdateOptions"))


async def _patch(http: web.BaseRequest, request: Request) -> Reply:
    style = http.headers.get("Content-Type", "").partition(";")[0]
    styles = [JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, APPLY_PATCH]
    if not request.endpoint.resource.scheme.codecs[request.endpoint.resource.api_version].typed:
        styles.remove(STRATEGIC_PATCH)
    if style not in styles:
        raise errors.unsupported_media_type(styles)
    body = await read_body(http)
    _set_options(http, request, "PatchOptions", is_apply=style == APPLY_PATCH)
    return await intake.patch(request, style, body)


async def _read_delete_options(http: web.BaseRequest, request: Request) -> None:
    if body := await read_body(http):
        request.options = read_delete_options(body, http.headers.get("Content-Type", ""))
    else:
        request.options = query.delete_options(http.query)
    check_delete_options(request.options)


async def _delete(http: web.BaseRequest, request: Request) -> Reply:
    await _read_delete_options(http, request)
    return await request.endpoint.handler.delete(request)


_WRITES = {"create": _create, "update": _update, "patch": _patch, "delete": _delete}
