"""Requests on resources: which endpoint answers, whether it takes the verb, and the form of its reply."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..registry.catalog.catalog import Catalog
from ..registry.catalog.resource import Endpoint, Resource
from ..registry.meta import errors
from ..registry.rest.handler import Connector
from ..registry.rest.listing import ListOptions, named
from ..registry.rest.request import Request
from ..registry.rest.resources import handler_of
from ..registry.schema.body import read_object
from . import query
from .negotiation import Form, has_tables, negotiate
from .responses import encoded_response, long_response, text_response
from .target import Target
from .transport.messages import AnyResponse, HttpRequest
from .verbs import ON_ONE_OBJECT, set_delete_options
from .views import encode_page, encode_reply

if TYPE_CHECKING:
    from .watch_stream import WatchStream

_ON_COLLECTIONS = ("list", "watch", "create", "deletecollection")


class ResourceApi:
    def __init__(self, catalog: Catalog) -> None:
        self.streams: set[WatchStream] = set()
        self._due: list[WatchStream] = []
        self._catalog = catalog
        self._catalog.listeners.append(self._end_orphaned_watches)

    def locate(self, target: Target) -> Endpoint | None:
        access = target.access
        resource = self._catalog.at(access.group, access.version, access.resource)
        if resource is None:
            return None
        if not resource.builtin:
            return _locate_custom(target, resource)
        endpoint = resource.endpoints.get(access.subresource)
        if endpoint is None or (target.beyond and not isinstance(handler_of(endpoint), Connector)):
            return None
        if access.verb == "watch" and access.subresource:
            return None
        if target.namespace:
            return endpoint if resource.namespaced else None
        return None if resource.namespaced and target.name else endpoint

    async def serve(self, target: Target, endpoint: Endpoint) -> AnyResponse:
        http, verb = target.http, target.access.verb
        request = Request(
            target.access.user, endpoint, target.namespace, target.name, query=http.query, warnings=target.warnings
        )
        request.verb = verb
        if endpoint.resource.warning:
            request.warnings.append(endpoint.resource.warning)
        if http.method == "HEAD" or (verb == "watch" and http.method != "GET") or not _allowed(request, verb):
            raise errors.method_not_allowed()
        form = negotiate(http.headers.get("Accept", ""), verb, endpoint.resource.builtin, has_tables(endpoint))
        if verb == "watch":
            return await self._watch(http, request, form)
        if verb in ("list", "deletecollection"):
            options = query.list_options(http.query, request.endpoint.resource.features, watch=False)
            if verb == "deletecollection":
                await set_delete_options(target, request)
            handler = handler_of(endpoint)
            page = await (handler.list if verb == "list" else handler.delete_collection)(request, options)
            return long_response(http, await encode_page(request, page, form), form.media_type)
        request.gives_way = False
        reply = await ON_ONE_OBJECT[verb](target, request)
        if reply.stream:
            from .log_stream import serve_log

            return await serve_log(http.for_streaming(), reply.stream)
        if reply.record is None and reply.obj is None:
            return text_response(reply.text, reply.code)
        return encoded_response(await encode_reply(request, reply, form), reply.code, form.media_type)

    async def _watch(self, http: HttpRequest, request: Request, form: Form) -> AnyResponse:
        from .watch_socket import WatchSocket
        from .watch_stream import WatchStream

        options = query.list_options(http.query, request.endpoint.resource.features, watch=True)
        if request.name:
            options = _only(request, options)
        carrier = WatchSocket if http.headers.get("Upgrade", "").lower() == "websocket" else WatchStream
        watch = await handler_of(request.endpoint).watch(request, options)
        stream = carrier(http, request, watch, form, self._due)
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


def _locate_custom(target: Target, resource: Resource) -> Endpoint | None:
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
        handler_of(request.endpoint).kind_strategy.field_label(term.key)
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
