"""Every request passes here: who is asking, whether they may, and who answers."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

from ..controllers.manager import Manager
from ..registry.assembly import Registry
from ..registry.auth import openid
from ..registry.catalog.resource import Endpoint
from ..registry.gocompat.text import quote
from ..registry.meta import errors
from ..registry.meta.errors import ApiError
from ..registry.meta.users import MASTERS, Access
from ..registry.rest.options import flag
from . import health, query
from .aggregator.aggregation import Aggregation
from .authentication import Authenticator
from .control.bodies import Body
from .control.faults import Faults
from .control.request_log import LoggedRequest, RequestLog, shorten
from .credentials import Credentials
from .discovery import Discovery
from .negotiation import JSON, error_media_type, require_one_of
from .resource_api import ResourceApi, name_in_body
from .responses import error_response, indent, object_response, text_response, wants_indentation, warning_headers
from .streams.limit import StreamLimit
from .target import Target
from .tracing import Tracing
from .transport.messages import AnyResponse, HttpRequest, NeedsAiohttp, Response

if TYPE_CHECKING:
    from .control.api.groups import ControlApi
    from .openapi.serve import OpenApi
    from .streams.api import StreamApi

_logger = logging.getLogger("kubesim")
_CONTROL = "/kubesim/"
_SELF_REPORTS = {"flagz": "ComponentFlagz", "statusz": "ComponentStatusz"}
_STREAMS = ("attach", "exec", "portforward", "proxy")
_OPEN_ENDED = ("log", *_STREAMS)


class Routes:
    def __init__(self, registry: Registry, controllers: Manager, credentials: Credentials) -> None:
        self._controllers = controllers
        self._registry = registry
        self._authenticator = Authenticator(registry, credentials)
        self._discovery = Discovery(registry.catalog)
        self.aggregation = Aggregation(registry, self._discovery, credentials.front_proxy_authority, controllers.parts)
        self.resources = ResourceApi(registry.catalog)
        self._stream_limit = StreamLimit()
        self.faults = Faults()
        self.requests = RequestLog()
        self.tracing = Tracing(registry, self.requests, credentials)

    @cached_property
    def controls(self) -> "ControlApi":
        from .control.api.groups import ControlApi

        return ControlApi(self._registry, self._controllers, self.resources, self.faults, self.requests)

    @cached_property
    def _openapi(self) -> "OpenApi":
        from .openapi.serve import OpenApi

        return OpenApi(self._registry.catalog)

    @cached_property
    def _streams(self) -> "StreamApi":
        from .streams.api import StreamApi

        return self._registry.build(StreamApi, self._stream_limit)

    async def handle(self, http: HttpRequest) -> AnyResponse:
        target = Target(http)
        if http.full is None and self._may_stream(target.access):
            raise NeedsAiohttp
        entry = LoggedRequest(self._registry.clock.now())
        try:
            response = await (self._answer_in_time if "timeout=" in http.raw_path else self._answer)(target, entry)
        except ApiError as error:
            response = error_response(error, error_media_type(http.headers.get("Accept", "")))
            # A refusal may quote what was sent.
            entry.message = error.reason if target.access.resource == "secrets" else shorten(error.message)
        except ConnectionError:
            raise
        except Exception as error:
            # The message may quote the user's data, so only its type and place are logged.
            _logger.error("%s %s failed with %s", http.method, http.raw_path.partition("?")[0], _place(error))
            response = error_response(errors.internal_error(f"kubesim failed on this request: {error!r}"))
        entry.last_revision = self._registry.log.revision
        self.requests.finish(entry, target.access, response.status)
        if isinstance(response, Response):
            if target.warnings:
                response.headers += warning_headers(target.warnings)
            if wants_indentation(http) and not http.path.startswith("/openapi/"):
                indent(response)
        return response

    def _may_stream(self, access: Access) -> bool:
        aggregator = self.aggregation.aggregator
        return _is_open_ended(access) or bool(aggregator and aggregator.claiming(access.path))

    async def _answer_in_time(self, target: Target, entry: LoggedRequest) -> AnyResponse:
        seconds = None if _is_open_ended(target.access) else query.request_timeout(target.http.query)
        try:
            async with asyncio.timeout(seconds):
                return await self._answer(target, entry)
        except TimeoutError:
            raise errors.timeout("request did not complete within the allotted timeout") from None

    async def _answer(self, target: Target, entry: LoggedRequest) -> AnyResponse:
        access = target.access
        if access.path.startswith(_CONTROL):
            access.user = self._authenticator.user_of(target.http)
            return await self._control(target)
        try:
            access.user = self._authenticator.user_of(target.http)
        finally:
            self.requests.begin(entry, access)
            self.tracing.note_request(entry, target.http)
        self._registry.authorizer.authorize(access)
        if aggregator := self.aggregation.aggregator:
            if remote := aggregator.claiming(access.path):
                return await self._unless_struck(target, entry, partial(aggregator.serve, remote, target.http, access))
            if access.path in ("/openapi/v2", "/openapi/v3"):
                return await aggregator.serve_openapi(target.http, self._openapi)
        if not access.resource:
            if access.path.rstrip("/") in openid.PATHS:
                return await self._openid(access, target.http.host)
            response = self._serve_path(target.http)
            return self._not_found(access) if response is None else response
        endpoint = self.resources.locate(target)
        if endpoint is None:
            return self._not_found(access)
        try:
            return await self._serve(target, endpoint, entry)
        finally:
            if target.received:
                self.requests.keep_body(entry, Body.of(target, endpoint))

    async def _serve(self, target: Target, endpoint: Endpoint, entry: LoggedRequest) -> AnyResponse:
        access = target.access
        serve = self._streams.serve if access.subresource in _STREAMS else self.resources.serve
        if access.subresource == "log" and flag(target.http.query, "follow"):
            serve = self._follow_log
        if not self.faults.may_strike:
            return await serve(target, endpoint)
        if access.verb == "create" and not (access.name or endpoint.subresource):
            entry.name = access.name = await name_in_body(target, endpoint)
        return await self._unless_struck(target, entry, partial(serve, target, endpoint))

    async def _follow_log(self, target: Target, endpoint: Endpoint) -> AnyResponse:
        with self._stream_limit.slot():
            return await self.resources.serve(target, endpoint)

    async def _unless_struck(
        self, target: Target, entry: LoggedRequest, serve: Callable[[], Awaitable[AnyResponse]]
    ) -> AnyResponse:
        if target.access.resource and (effect := self.faults.strike(target.access, entry)):
            entry.fault = str(effect)
            if effect.status and not effect.lose_answer and target.access.subresource not in _STREAMS:
                await target.body()  # for the request log, as nothing else will read it
            return await effect.inflict(target.http, target.access, serve)
        return await serve()

    async def _control(self, target: Target) -> Response:
        user = target.access.user
        if MASTERS not in user.groups:
            raise ApiError(403, "Forbidden", f"forbidden: User {quote(user.name)} is not the admin of kubesim")
        from .control.routes import serve_control

        name = target.access.path.removeprefix(_CONTROL)
        return await self.tracing.serve(target, name, partial(serve_control, self.controls, target, name))

    async def _openid(self, access: Access, host: str) -> Response:
        """The keys are named at the host that the client asked, since a pod cannot reach the server's own address."""
        if access.verb != "get":
            raise errors.method_not_allowed()
        document, media_type = await openid.document(self._registry.tokens, access.path.rstrip("/"), f"https://{host}")
        return object_response(document, media_type=media_type)

    def _serve_path(self, http: HttpRequest) -> Response | None:
        steps = http.path[1:].rstrip("/").split("/")
        if steps[0] in ("api", "apis"):
            return self._discovery.serve(http, steps)
        if steps[0] in health.HEALTH_PATHS:
            return health.health(http, steps[0])
        if steps[0] == "openapi":
            return self._openapi.serve(http)
        if steps == ["version"]:
            if http.method != "GET":
                raise errors.method_not_allowed()
            require_one_of([JSON], http.headers.get("Accept", ""))
            return health.version(self._registry.features)
        gate = _SELF_REPORTS.get(steps[0])
        if steps[0] in ("metrics", "debug") or (gate and self._registry.features.on(gate)):
            raise errors.not_implemented(f"kubesim does not serve /{steps[0]}")
        return object_response({"paths": self._paths()}) if http.path in ("/", "/index.html") else None

    def _paths(self) -> list[str]:
        catalog = self._registry.catalog
        roots = {f"/apis/{resource.api_version}" if resource.group else "/api/v1" for resource in catalog}
        others = ("api", "apis", "openapi/v2", "openapi/v3", "version", *health.HEALTH_PATHS)
        roots.update(openid.PATHS)
        return sorted(roots | {f"/{path}" for path in others} | {f"/apis/{group}" for group in catalog.groups()})

    def _not_found(self, access: Access) -> Response:
        """Below a built-in group it is a Status, and elsewhere plain text."""
        root, group, *_ = [*access.path[1:].split("/"), ""]
        catalog = self._registry.catalog
        served = (resource for known in catalog.versions(group) for resource in catalog.resources(group, known))
        if root in ("api", "version") or (
            root == "apis" and group and any(first.builtin for first in islice(served, 1))
        ):
            raise errors.no_such_path()
        return text_response("404 page not found\n", 404)


def _is_open_ended(access: Access) -> bool:
    return access.verb == "watch" or access.subresource in _OPEN_ENDED


def _place(error: Exception) -> str:
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"
