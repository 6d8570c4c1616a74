"""Builds one cluster's API. This is the only place that knows all the parts, and loads those that can wait."""

from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from ..storage.log import Log
from ..storage.record import Record
from .admission.chain import Chain
from .admission.plugin import Plugin
from .admission.plugins import enabled_plugins, load_plugin
from .auth.authorizer import RbacAuthorizer
from .auth.grants import Grants
from .auth.tokens import Tokens
from .bootstrap import api_services, flow_control, namespaces, network, planting, priorities, roles
from .catalog.catalog import Catalog
from .catalog.feature_gates import chosen_features
from .catalog.settings import Settings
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
_BY_FEATURES: tuple[_Source, ...] = (roles.objects, flow_control.objects)
_RENEWED: tuple[_Source, ...] = (*_BY_FEATURES, api_services.objects)  # by an upgrade
_BOOTSTRAP: tuple[_Source, ...] = (namespaces.objects, network.objects, priorities.objects, *_RENEWED)


class Registry(Wiring):
    """A strategy, a handler or a plugin is handed those of these attributes that its constructor names."""

    fresh: bool  # it started empty, and not from a data file or a snapshot

    def __init__(self, settings: Settings, log: Log) -> None:
        self.settings = settings
        self.features = chosen_features(settings)
        self.log = log
        self.service_ranges = network.parse_service_ranges(settings.service_cluster_ip_range)
        self.clock = Clock()
        self.callbacks = Callbacks()
        self.tasks = Tasks()
        self.spawn = self.tasks.spawn
        self.on_close = AsyncExitStack()
        self.informer = InformerFactory(log)
        self.catalog = Catalog(self.features)
        self.client = server_client(self.catalog)
        self.kubelet_client = KubeletClient()
        self.lease_holders: list[Callable[[], NodeLeaseHolder]] = []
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
            models = [model for source in _BOOTSTRAP for model in self._models_of(source)]
            await planting.plant_models(self.log, self.clock, models)
        EventExpiry(self.log, self.clock, self.spawn)
        self.crds.add_unstored(map(definition_of, SERVED))
        self.crds.follow_log()

    def _models_of(self, source: _Source) -> list[Record]:
        if source in _BY_FEATURES:
            return planting.shared_models(self.catalog, source)
        return [planting.model_of(self.catalog, obj) for obj in self.build(source)]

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

    async def plant(self, templates: Iterable[Object], manager: str) -> None:
        await planting.plant(self.log, self.clock, self.catalog, templates, manager)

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

        return Ledger(self.informer, self.clock, self.client)
