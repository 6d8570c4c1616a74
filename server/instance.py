"""A whole cluster on the running event loop: the log, the registry, the controllers and the listening socket."""

import os
import socket
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..controllers.manager import Manager, choose
from ..registry.assembly import Registry
from ..registry.catalog.settings import SettingError
from ..registry.catalog.stored_version import check_can_open
from ..registry.versions.releases import VERSIONS
from ..storage.formats import KUBERNETES_VERSION
from ..storage.log import Log
from .aggregator.trust import TrustPublisher
from .credentials import Credentials
from .data_file import refuse_if_damaged
from .routes import Routes
from .settings import ClusterSettings
from .transport.listener import Listener

if TYPE_CHECKING:
    from .control.api.groups import ControlApi
    from .control.snapshot import Snapshot
    from .importing.dump import Dump

_LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
_SERVICE_NAMES = ("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Instance:
    url: str
    registry: Registry
    credentials: Credentials
    controllers: Manager
    routes: Routes

    def __init__(self, settings: ClusterSettings, origin: "Snapshot | None" = None) -> None:
        """It starts with the objects of `origin`, if that is given."""
        if origin and settings.data:
            raise SettingError("a cluster starts from a data file or from a snapshot, not from both")
        if settings.profile:
            from .profiles.kind import with_its_defaults

            settings = with_its_defaults(settings)
        self._origin = origin
        self.not_imported: list[str] = []  # a line for each group of objects
        self._dump = _read_dump(settings) if settings.imports else None
        settings = self._dump.settings if self._dump else settings
        self._controller_names = choose(settings.controllers)
        # Nothing but its controller creates the account that the plugin demands of every pod.
        if "serviceaccount" not in self._controller_names and "ServiceAccount" not in settings.enable_admission_plugins:
            settings = replace(
                settings, disable_admission_plugins=(*settings.disable_admission_plugins, "ServiceAccount")
            )
        self.settings = settings
        self._cleanup = AsyncExitStack()

    async def start(self) -> None:
        """Raises SettingError or StorageError, and then leaves nothing open."""
        try:
            await self._start()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        await self._cleanup.aclose()

    @property
    def controls(self) -> "ControlApi":
        return self.routes.controls

    def write_kubeconfig(self, path: Path, token: str = "") -> None:
        if self.settings.profile and not token:
            from .profiles.kind_access import write_kind_kubeconfig

            write_kind_kubeconfig(self.credentials, path, self.url)
        else:
            self.credentials.write_kubeconfig(path, self.url, token)

    async def _start(self) -> None:
        log = Log()
        self._cleanup.push_async_callback(log.close)
        stored_version = await self._open(log)
        settings = self.settings
        self.registry.dialer.skips_unmapped = settings.unmapped_webhooks == "allow"
        self.registry.dialer.dials_urls = settings.dials_urls
        self.registry.protects_ranges = "service-cidr-controller" in self._controller_names
        listener = self._cleanup.enter_context(self._listen(int(log.settings.get("port", 0))))
        self.credentials = Credentials(log.settings)
        await log.save_settings(self.credentials.to_store() | {"port": str(listener.getsockname()[1])})
        self._cleanup.push_async_callback(self.registry.close)
        await self.registry.upgrade_from(stored_version)
        await log.save_settings({KUBERNETES_VERSION: self.registry.features.version})
        host = _ANY_ADDRESS.get(settings.bind_address, settings.bind_address)
        self.url = f"https://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        async with log.founding():  # or a first start that is cut short would leave half a cluster for good
            await self._populate(listener)
        await self._serve(listener, host)

    async def _populate(self, listener: socket.socket) -> None:
        settings = self.settings
        await self.registry.start()
        await TrustPublisher(self.registry, self.credentials, settings.client_ca).start()
        authority = self.credentials.authority.certificate_pem
        write_kubeconfig = partial(self.credentials.write_kubeconfig_of, self.url)
        self.controllers = Manager(self.registry, self._controller_names, settings.nodes, authority, write_kubeconfig)
        self._cleanup.push_async_callback(self.controllers.stop)
        if settings.programs or settings.program_files:
            from .programs import start_programs

            await start_programs(settings, self.controllers.parts, listener)
        self.controllers.parts.set_defaults(settings.default_outcome, settings.default_usage)
        await self.controllers.start()
        if settings.profile and self.registry.fresh:
            from .profiles.kind import furnish

            await furnish(self.registry, self.controllers, authority)
        if self._dump:
            from .importing.importer import import_dump

            self.not_imported = await import_dump(self._dump, self.registry, self.controllers)
            self._dump = None

    async def _open(self, log: Log) -> str:
        """Fill the log and build the registry. Returns the version of Kubernetes that the objects are of."""
        data, origin = self.settings.data, self._origin
        is_known = data and os.path.exists(data)
        if data and is_known:
            await log.open_file(data)
            refuse_if_damaged(log, data)
        stored = origin.kubernetes_version if origin else log.kubernetes_version
        if stored in VERSIONS and not self.settings.kubernetes_version:
            self.settings = replace(self.settings, kubernetes_version=stored)
        self.registry = Registry(self.settings, log)
        version = self.registry.features.version
        check_can_open(stored or version, version, data or "the snapshot")
        if origin:
            log.adopt(origin.records)
        elif data and not is_known:  # a file is made only for settings that are good
            await log.open_file(data)
        return stored or version

    def _listen(self, last_port: int) -> socket.socket:
        """With a data file and no port asked for, the last one again if it is free, so that a kubeconfig stays good."""
        host, port = self.settings.bind_address, self.settings.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        if last_port and not port:
            with suppress(OSError):
                return socket.create_server((host, last_port), family=family)
        try:
            return socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            why = os.strerror(number) if (number := getattr(error, "errno", None) or 0) > 0 else error
            raise SettingError(f"cannot listen on {host} port {port}: {why}") from None

    async def _serve(self, listener: socket.socket, host: str) -> None:
        settings = self.settings
        self.routes = Routes(self.registry, self.controllers, self.credentials)
        self._cleanup.callback(self.routes.aggregation.close)
        if settings.trace:
            self.routes.tracing.record()
        names = dict.fromkeys((*_LOCAL_NAMES, *_SERVICE_NAMES, host, str(self.registry.service_ranges[0][1])))
        tls = partial(self.credentials.tls, names, settings.serving_certificate, settings.client_ca)
        server = Listener(self.routes.handle, tls)
        if settings.serving_certificate or settings.client_ca:
            server.tls()  # a bad file fails the start
        await server.start(listener)
        self._cleanup.push_async_callback(server.hang_up)


def _read_dump(settings: ClusterSettings) -> "Dump":
    from .importing.dump import Dump

    return Dump(settings)
