"""What controllers may be handed, beyond their context. Each names what it needs in its constructor."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..registry.assembly import Registry
from ..registry.catalog.settings import SettingError
from ..registry.meta.objects import Object
from ..registry.meta.wiring import Wiring

if TYPE_CHECKING:
    from ..containers.functions.host import FunctionHost
    from ..containers.functions.ports import PortListener
    from ..registry.kinds.core.container_logs import PodLogs
    from .autoscaling.adapters import Adapters
    from .autoscaling.usage import Usage
    from .kubelet.volumes.manager import Volumes
    from .outcomes import Outcomes

WriteKubeconfig = Callable[[Path, str, str, str], None]  # given the path, a token, its user and a namespace


class ControllerParts(Wiring):
    def __init__(
        self, registry: Registry, enabled: frozenset[str], authority_pem: str, write_kubeconfig: WriteKubeconfig
    ) -> None:
        self._registry = registry
        self.cleanup = AsyncExitStack()  # closed when the cluster stops
        self.write_kubeconfig = write_kubeconfig
        self.spawn = registry.spawn
        self.enabled = enabled  # the names of the controllers that are switched on
        self.authority_pem = authority_pem
        self.log = registry.log
        self.catalog = registry.catalog
        self.features = registry.features
        self.informer = registry.informer
        self.backend = registry.backend
        self.tokens = registry.tokens
        self.kubelet_client = registry.kubelet_client
        self.quota_ledger = registry.quota_ledger
        self.service_ranges = registry.service_ranges
        self.functions: FunctionHost | None = None  # until one is registered
        self.port_listeners: list[PortListener] = []
        self.usage_listeners: list[Callable[[], None]] = []

    def set_defaults(self, outcome: str | None, usage: Mapping[str, str | float]) -> None:
        """For the pods that no rule is about. Raises SettingError."""
        try:
            if outcome is not None:
                self.outcomes.set_default(outcome)
            if usage:
                self.usage.set_default(usage)
        except ValueError as error:
            raise SettingError(str(error)) from None

    @cached_property
    def outcomes(self) -> "Outcomes":
        from .outcomes import Outcomes

        return Outcomes(self.informer)

    def function_host(self) -> "FunctionHost":
        from ..containers.functions.host import FunctionHost

        if self.functions is None:
            clock, callbacks = self._registry.clock, self._registry.callbacks
            self.functions = FunctionHost(clock.call_later, self.spawn, self.port_listeners, callbacks.keep)
            self.cleanup.push_async_callback(self.functions.close)
        return self.functions

    @property
    def pod_logs(self) -> "PodLogs":
        return self._registry.pod_logs

    def clone_volume(self, original: Object, copy: Object) -> None:
        self.volumes.storage.clone(original, copy)

    def scrub_volume(self, volume: Object, recycler: Object) -> None:
        if "volumes" in vars(self):  # or else none has data
            self.volumes.storage.scrub(volume, recycler)

    def load_volumes(self) -> "Volumes":
        """A method, so that the kubelet can be handed it while no container has files."""
        return self.volumes

    @cached_property
    def volumes(self) -> "Volumes":
        from .kubelet.volumes.manager import Volumes

        volumes = self.build(Volumes)
        self.cleanup.callback(volumes.close)
        return volumes

    @cached_property
    def usage(self) -> "Usage":
        from .autoscaling.usage import Usage

        return Usage(self.informer, self.usage_listeners)

    @cached_property
    def adapters(self) -> "Adapters":
        from .autoscaling.adapters import Adapters

        return Adapters()
