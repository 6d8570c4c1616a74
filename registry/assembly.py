"""Builds one cluster's API. This is the only place that knows all the parts, and loads those that can wait."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING

from ..storage.log import Log
from .admission.chain import Chain
from .admission.plugin import Plugin
from .admission.plugins import enabled_plugins, load_plugin
from .auth.authorizer import RbacAuthorizer
from .auth.grants import Grants
from .auth.tokens import Tokens
from .bootstrap import api_services, flow_control, namespaces, network, priorities, roles
from .bootstrap.placeholder import PORT
from .bootstrap.planting import Planter
from .bootstrap.upkeep import Upkeep
from .catalog.catalog import Catalog
from .catalog.feature_gates import chosen_features
from .catalog.settings import Settings
from .crds.definition import Definition
from .crds.serving import Serving
from .egress.dialer import Dialer
from .egress.endpoints import ServiceResolver
from .egress.kubelet_client import KubeletClient
from .gatekeeper.definitions import definition_of
from .gatekeeper.kinds import SERVED
from .kinds.builtin import served_builtins
from .meta.callbacks import Callbacks
from .meta.clock import Clock
from .meta.objects import Object
from .meta.tasks import Tasks
from .meta.wiring import Wiring
from .rest.backend import Backend
from .rest.client import server_client
from .rest.compaction import Compactor
from .rest.event_expiry import EventExpiry
from .rest.informer import InformerFactory

if TYPE_CHECKING:
    from .admission.quota_ledger import Ledger
    from .crds.lifecycle import Lifecycle
    from .gatekeeper.constraints.enforcement import Enforcement
    from .gatekeeper.rulebook import Rulebook
    from .kinds.coordination.lease import NodeLeaseHolder
    from .kinds.core.container_logs import PodLogs

_Source = Callable[..., Iterable[Object]]
_RENEWED: tuple[_Source, ...] = (roles.objects, flow_control.objects, api_services.objects)  # by an upgrade
_BOOTSTRAP: tuple[_Source, ...] = (network.objects, priorities.objects, *_RENEWED)


@cache
def _gatekeepers_definitions() -> list[Definition]:
    return [Definition.unstored(definition_of(kind)) for kind in SERVED]


class Registry(Wiring):
    """A strategy, a handler or a plugin is handed those of these attributes that its constructor names."""

    fresh: bool  # it started empty, and not from a data file or a snapshot

    def __init__(self, settings: Settings, log: Log) -> None:
        self.settings = settings
        self.features = chosen_features(settings)
        self.log = log
        self.service_ranges = network.parse_service_ranges(settings.service_cluster_ip_range)
        self.protects_ranges = False  # whether a controller holds back the deletion of a ServiceCIDR
        self.clock = Clock()
        self.callbacks = Callbacks()
        self.tasks = Tasks()
        self.spawn = self.tasks.spawn
        self.on_close = AsyncExitStack()
        self.informer = InformerFactory(log)
        self.catalog = Catalog(self.features)
        self.plant = Planter(log, self.clock, self.catalog).plant
        self.client = server_client(self.catalog)
        self.kubelet_client = KubeletClient()
        self.lease_holders: list[Callable[[], NodeLeaseHolder]] = []
        self.node_announcers: list[Callable[[], Awaitable[None]]] = []
        self.service_resolver = ServiceResolver(self.informer)
        self.dialer = Dialer(settings.services, self.service_resolver, self.kubelet_client)
        self.tokens = Tokens(settings, log, self.clock)
        self.grants = Grants(self.informer)
        self.authorizer = RbacAuthorizer(self.grants)
        self.admission = Chain(enabled_plugins(settings), self.plugin)
        self.backend = Backend(
            log, self.clock, self.admission, self.authorizer, Compactor(log, self.clock), self.features
        )
        self.catalog.add(served_builtins(self.backend, self.build, settings.runtime_config), fixed=True)
        self.crds = Serving(self.backend, self.catalog, self.dialer, lambda name: self.crd_lifecycle.wake(name))
        self._plugins: dict[str, Plugin] = {}

    async def start(self) -> None:
        self.fresh = not self.log.resources()
        if self.fresh:
            await self._plant_defaults()
        EventExpiry(self.log, self.clock, self.spawn)
        Upkeep(self.log, self.clock, self.spawn, self._mend)
        self.crds.add_unstored(_gatekeepers_definitions())
        self.crds.follow_log()

    async def _plant_defaults(self) -> None:
        settings, today = self.settings, self.clock.timestamp()[:10]
        templates = chain(namespaces.objects(today), *map(self.build, _BOOTSTRAP))
        known_as = today, settings.service_cluster_ip_range, self.protects_ranges, *settings.runtime_config.items()
        await self.plant(templates, "kube-apiserver", known_as, {PORT: int(self.log.settings.get("port", 443))})

    async def _mend(self, resource: str) -> bool:
        from .bootstrap.mending import Mender

        kept = chain(namespaces.objects(""), self.build(network.objects), self.build(flow_control.objects))
        return await self.build(Mender).mend(resource, kept)

    async def upgrade_from(self, version: str) -> None:
        """For objects that this or an older version has stored."""
        if version != self.features.version:
            from .bootstrap.upgrade import renew_defaults, reread_objects

            defaults = [obj for source in _RENEWED for obj in self.build(source)]
            await self.log.write_together(lambda: reread_objects(self.log, self.catalog))
            await self.log.write_together(
                lambda: renew_defaults(self.log, self.catalog, defaults, self.clock.timestamp())
            )

    async def close(self) -> None:
        self.clock.stop()
        await self.tasks.cancel()
        await self.on_close.aclose()
        await self.dialer.close()

    # What is loaded when it is first used

    def plugin(self, name: str) -> Plugin:
        if name not in self._plugins:
            self._plugins[name] = self.build(load_plugin(name), self.informer)
        return self._plugins[name]

    @cached_property
    def crd_lifecycle(self) -> "Lifecycle":
        from .crds.lifecycle import Lifecycle

        return Lifecycle(self.crds, self.log, self.clock, self.catalog, self.spawn)

    @cached_property
    def pod_logs(self) -> "PodLogs":
        from .kinds.core.container_logs import PodLogs

        return PodLogs(self.informer, self.clock)

    @cached_property
    def gatekeeper_rules(self) -> "Rulebook":
        from .gatekeeper.rulebook import Rulebook

        return Rulebook(self.informer, self.client, self.dialer, self.spawn)

    def constraints(self) -> "Enforcement":
        """A method, so that the plugin can be handed it while there is no template."""
        return self._constraints

    @cached_property
    def _constraints(self) -> "Enforcement":
        from .gatekeeper.constraints.controller import Controller
        from .gatekeeper.constraints.enforcement import Enforcement

        return self.build(Enforcement, self.build(Controller))

    def quota_ledger(self) -> "Ledger":
        """A method, so that the plugin can be handed it while there is no quota."""
        return self._ledger

    @cached_property
    def _ledger(self) -> "Ledger":
        from .admission.quota_ledger import Ledger

        return Ledger(self.informer, self.clock, self.client, self.features)
