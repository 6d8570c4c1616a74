"""The verbs on resources: from an HTTP request to a call on the registry, and back."""

from dataclasses import replace
from functools import lru_cache

from aiohttp import web

from ..registry import intake
from ..registry.custom.resource import CustomResource
from ..registry.handler import Connector
from ..registry.listing import ListOptions, named
from ..registry.meta import errors
from ..registry.meta.metadata import MAX_MANAGER_BYTES
from ..registry.meta.objects import Object
from ..registry.options import check_delete_options, check_write_options, flag
from ..registry.patch.request import APPLY_PATCH, JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH
from ..registry.registry import Registry
from ..registry.request import Reply, Request
from ..registry.resources import Endpoint
from ..registry.schema.body import media_type_of, read_delete_options, read_object
from . import query
from .negotiation import Form, negotiate
from .responses import encoded_response, text_response
from .target import Target
from .views import encode_page, encode_reply
from .watch_socket import WatchSocket
from .watch_stream import WatchStream

_ON_COLLECTIONS = ("list", "watch", "create", "deletecollection")


class ResourceApi:
    def __init__(self, registry: Registry) -> None:
        self.streams: set[WatchStream] = set()
        self._catalog = registry.catalog
        self._catalog.listeners.append(self._end_orphaned_watches)

    def locate(self, target: Target) -> Endpoint | None:
        access = target.access
        resource = self._catalog.at(access.group, access.version, access.resource)
        if isinstance(resource, CustomResource):
            return _locate_custom(target, resource)
        endpoint = resource.endpoints.get(access.subresource) if resource else None
        if resource is None or endpoint is None or (target.beyond and not isinstance(endpoint.handler, Connector)):
            return None
        if access.verb == "watch" and access.subresource:
            return None
        if target.namespace:
            return endpoint if resource.namespaced else None
        return None if resource.namespaced and target.name else endpoint

    async def serve(self, target: Target, endpoint: Endpoint) -> web.StreamResponse:
        http, verb, handler = target.http, target.access.verb, endpoint.handler
        request = Request(
            target.access.user, endpoint, target.namespace, target.name, query=http.query, warnings=target.warnings
        )
        if endpoint.resource.warning:
            request.warnings.append(endpoint.resource.warning)
        if http.method == "HEAD" or (verb == "watch" and http.method != "GET") or not _allowed(request, verb):
            raise errors.method_not_allowed()
        if isinstance(handler, Connector):
            return text_response((await handler.connect(request)).text)
        form = negotiate(
            http.headers.get("Accept", ""), verb, builtin=not isinstance(endpoint.resource, CustomResource)
        )
        if verb == "watch":
            return await self._watch(http, request, form)
        if verb in ("list", "deletecollection"):
            options = query.list_options(http.query, watch=False)
            if verb == "deletecollection":
                await _read_delete_options(target, request)
            page = await (handler.list if verb == "list" else handler.delete_collection)(request, options)
            return encoded_response(await encode_page(request, page, form), 200, form.media_type)
        reply = await _ON_ONE[verb](target, request)
        if reply.record is None and reply.obj is None:
            return text_response(reply.text, reply.code)
        return encoded_response(await encode_reply(request, reply, form), reply.code, form.media_type)

    async def _watch(self, http: web.BaseRequest, request: Request, form: Form) -> web.StreamResponse:
        options = query.list_options(http.query, watch=True)
        if request.name:
            options = _only(request, options)
        carrier = WatchSocket if http.headers.get("Upgrade", "").lower() == "websocket" else WatchStream
        stream = carrier(http, request, await request.endpoint.handler.watch(request, options), form)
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


def _locate_custom(target: Target, resource: CustomResource) -> Endpoint | None:
    """The real server routes these by hand, and so refuses in other ways."""
    access = target.access
    if bool(target.namespace) != resource.namespaced and (target.namespace or access.verb not in ("list", "watch")):
        return None
    endpoint = resource.endpoints.get(access.subresource)
    if endpoint is None:
        raise errors.not_found(resource.qualified, target.name)
    if access.verb not in endpoint.verbs:
        raise errors.method_not_supported(resource.qualified, access.verb)
    if access.verb in ("update", "patch") and not target.name:
        raise errors.bad_request("name must be provided")
    return endpoint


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


async def name_in_body(target: Target, endpoint: Endpoint) -> str:
    """Of the object that a create brings, before that is served."""
    content_type = target.http.headers.get("Content-Type", "")
    return str(read_object(await target.body(), content_type, endpoint.codec, "Ignore", [])["metadata"].get("name", ""))


def _set_options(http: web.BaseRequest, request: Request, kind: str, *, is_apply: bool = False) -> None:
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
    return await request.endpoint.handler.get(request)


async def _create(target: Target, request: Request) -> Reply:
    media_type_of(target.http.headers.get("Content-Type", ""))  # only a create refuses this ahead of its options
    obj, access = await _read_object(target, request, "CreateOptions"), target.access
    access.name = target.name or obj["metadata"].get("name", "")  # for the request log
    reply = await intake.create(request, obj)
    if reply.record and not access.name:
        access.name = reply.record.key.rpartition("/")[2]
    return reply


async def _update(target: Target, request: Request) -> Reply:
    return await intake.replace(request, await _read_object(target, request, "UpdateOptions"))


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
    return await intake.patch(request, style, body)


async def _read_delete_options(target: Target, request: Request) -> None:
    if body := await target.body():
        request.options = read_delete_options(body, target.http.headers.get("Content-Type", ""))
    else:
        request.options = query.delete_options(target.http.query)
    check_delete_options(request.options)


async def _delete(target: Target, request: Request) -> Reply:
    await _read_delete_options(target, request)
    return await request.endpoint.handler.delete(request)


_ON_ONE = {"get": _get, "create": _create, "update": _update, "patch": _patch, "delete": _delete}
