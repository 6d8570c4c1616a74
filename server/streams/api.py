"""Hands a request for a stream to the code that carries it."""

from contextlib import nullcontext
from urllib.parse import unquote

from aiohttp import web

from ...registry.catalog.resource import Endpoint
from ...registry.egress.dialer import Dialer
from ...registry.egress.kubelet_client import KubeletClient, NotRunning
from ...registry.kinds.core.pod_streams import Command, ContainerStream, PortForward, Ports
from ...registry.kinds.core.proxies import Proxy
from ...registry.meta import errors
from ...registry.rest.request import Request
from ...registry.rest.resources import handler_of
from ..target import Target
from ..transport.messages import AnyResponse
from .limit import StreamLimit
from .port_forward import serve_port_forward
from .proxy import serve_proxy, split_path
from .remote_command import serve_command
from .upgrade import is_upgrade


class StreamApi:
    def __init__(self, limit: StreamLimit, *, dialer: Dialer, kubelet_client: KubeletClient) -> None:
        self._dialer = dialer
        self._kubelet_client = kubelet_client
        self._limit = limit

    async def serve(self, target: Target, endpoint: Endpoint) -> AnyResponse:
        http, handler = target.http.for_streaming(), handler_of(endpoint)
        request = Request(
            target.access.user, endpoint, target.namespace, target.name, query=http.query, warnings=target.warnings
        )
        if isinstance(handler, Proxy):
            return await self._proxy(http, handler, request)
        if target.beyond:
            raise errors.no_such_path()
        if http.method not in ("GET", "POST"):
            raise errors.method_not_allowed()
        assert isinstance(handler, ContainerStream | PortForward)
        wanted = await (handler.command(request) if isinstance(handler, ContainerStream) else handler.ports(request))
        return await self._upgrade(http, wanted)

    async def _proxy(self, http: web.BaseRequest, handler: Proxy, request: Request) -> AnyResponse:
        prefix, path = split_path(http, namespaced=handler.resource.namespaced)
        location = await handler.locate(request, unquote(path))
        with self._limit.slot() if is_upgrade(http) else nullcontext():
            return await serve_proxy(self._dialer, http, location, prefix, path)

    async def _upgrade(self, http: web.BaseRequest, wanted: Command | Ports) -> web.StreamResponse:
        if not is_upgrade(http):
            raise errors.bad_request("Upgrade request required")
        try:
            with self._limit.slot():
                if isinstance(wanted, Ports):
                    return await serve_port_forward(http, self._kubelet_client.kubelet, self._limit, wanted)
                return await serve_command(http, self._kubelet_client.kubelet, wanted)
        except NotRunning as error:
            raise errors.internal_error(f"unable to upgrade connection: {error}") from None
