"""Sends on the requests for APIServices that name a Service, and answers those for metrics that a test has set."""

import asyncio

from ...controllers.autoscaling.adapters import Adapter, Adapters
from ...controllers.autoscaling.series import Series
from ...registry.assembly import Registry
from ...registry.bootstrap.api_services import API_SERVICES
from ...registry.catalog.catalog import version_rank
from ...registry.egress.endpoints import SLICES, service_of
from ...registry.meta.objects import Object
from ...registry.meta.users import Access
from ...registry.rest.self_reporting import lacks_condition
from ..certificates import Pair, new_client_certificate
from ..discovery import Discovery
from ..openapi.serve import OpenApi
from ..transport.messages import AnyResponse, HttpRequest, Response
from .documents import fetch_definitions
from .extension_server import ExtensionServer, service_unavailable
from .remote_api import RemoteApi
from .set_metrics import SetMetrics
from .trust import FRONT_PROXY

_ALWAYS_LOCAL = ("", "apiregistration.k8s.io")


class Aggregator:
    def __init__(
        self, registry: Registry, discovery: Discovery, front_proxy_authority: Pair, adapters: Adapters
    ) -> None:
        self._adapters = adapters
        self._registry = registry
        self._discovery = discovery
        self._certificate = new_client_certificate(front_proxy_authority, FRONT_PROXY)
        self._remotes: dict[str, RemoteApi] = {}
        self._set_metrics: list[SetMetrics] = []
        informer = registry.informer
        informer(API_SERVICES).observers.append(self._api_service_changed)
        informer("services").observers.append(self._service_changed)
        informer(SLICES).observers.append(self._slice_changed)
        informer("pods").observers.append(self._pod_changed)
        for api_service in informer(API_SERVICES).all():
            self._api_service_changed(None, api_service)

    def close(self) -> None:
        for remote in self._remotes.values():
            remote.close()

    def show_metrics(self, series: Series) -> None:
        self._set_metrics = SetMetrics.all(series, self._registry) if series.metrics else []
        self._publish()

    def claiming(self, path: str) -> RemoteApi | SetMetrics | None:
        """The API that a path belongs to, also below /openapi/v3."""
        root, group, version, *_ = [*path.removeprefix("/openapi/v3")[1:].split("/"), "", ""]
        if root != "apis":
            return None
        if own := self._standing_in().get(f"{version}.{group}"):
            return own if path.startswith("/apis/") else None
        remote = self._remotes.get(f"{version}.{group}")
        return remote if remote and not remote.is_simulated else None

    def _standing_in(self) -> dict[str, SetMetrics]:
        """A test's metrics are served until an adapter takes over their group."""
        return {api.name: api for api in self._set_metrics if api.group not in self._adapters.by_group}

    async def serve(self, api: RemoteApi | SetMetrics, http: HttpRequest, access: Access) -> AnyResponse:
        if isinstance(api, SetMetrics):
            return await api.serve(http)
        return await api.server.proxy(http.for_streaming(), access.user) if api.is_available else service_unavailable()

    async def serve_openapi(self, http: HttpRequest, local: OpenApi) -> Response:
        definitions = await self._definitions() if http.path == "/openapi/v2" else {}
        return local.serve_with(http, self._openapi_paths(), definitions)

    def _openapi_paths(self) -> Object:
        urls = (remote.openapi_url for remote in self._remotes.values() if remote.openapi_url)
        return {url.partition("?")[0].removeprefix("/openapi/v3/"): {"serverRelativeURL": url} for url in urls}

    async def _definitions(self) -> Object:
        servers = [remote.server for remote in self._remotes.values() if remote.is_available]
        fetched = await asyncio.gather(*map(fetch_definitions, servers))
        return {name: schema for definitions in fetched for name, schema in definitions.items()}

    def _api_service_changed(self, old: Object | None, new: Object | None) -> None:
        name = (new or old or {})["metadata"]["name"]
        spec, remote = new["spec"] if new else {}, self._remotes.get(name)
        if "service" not in spec or spec.get("group", "") in _ALWAYS_LOCAL:
            if remote:
                self._remotes.pop(name).close()
                self._publish()
        elif remote is None:
            self._remotes[name] = RemoteApi(name, self._server(spec), self._registry, self._publish)
            self._remotes[name].wake()
        elif remote.server.spec != spec:
            remote.server = self._server(spec)
            remote.wake()
        elif new and lacks_condition(new, remote.condition or {"type": "Available"}):
            remote.wake()

    def _server(self, spec: Object) -> ExtensionServer:
        return ExtensionServer(spec, self._registry.dialer, self._certificate)

    def _service_changed(self, old: Object | None, new: Object | None) -> None:
        meta = (new or old or {})["metadata"]
        self._wake(meta["namespace"], meta["name"])

    def _slice_changed(self, old: Object | None, new: Object | None) -> None:
        for namespace, name in service_of(new or old or {}):
            self._wake(namespace, name)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old is None and any(not version.resources for version in self._discovery.remote_versions):
            self._publish()

    def _wake(self, namespace: str, name: str) -> None:
        for remote in self._remotes.values():
            reference = remote.server.spec["service"]
            if (reference["namespace"], reference["name"]) == (namespace, name):
                remote.wake()

    def _publish(self) -> None:
        answered = sorted((remote for remote in self._remotes.values() if remote.has_answered), key=_preference)
        self._adapters.offer(
            [Adapter(api.server.spec["group"], api.server.spec["version"], api.get) for api in answered]
        )
        listings = (api.listing() for api in (self._remotes | self._standing_in()).values())
        self._discovery.include([*filter(None, listings)])


def _preference(remote: RemoteApi) -> tuple[int, object]:
    return -remote.server.spec["versionPriority"], version_rank(remote.server.spec["version"])
