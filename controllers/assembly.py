"""What controllers may be handed, beyond their context. Each names what it needs in its constructor."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..registry.assembly import Registry
from ..registry.meta.wiring import Wiring

if TYPE_CHECKING:
    from .autoscaling.usage import Usage
    from .outcomes import Outcomes


class ControllerParts(Wiring):
    def __init__(self, registry: Registry, enabled: frozenset[str], authority_pem: str) -> None:
        self.enabled = enabled  # the names of the controllers that are switched on
        self.authority_pem = authority_pem
        self.log = registry.log
        self.catalog = registry.catalog
        self.informer = registry.informer
        self.backend = registry.backend
        self.tokens = registry.tokens
        self.kubelet_client = registry.kubelet_client
        self.quota_ledger = registry.quota_ledger
        self.service_ranges = registry.service_ranges

    @cached_property
    def outcomes(self) -> "Outcomes":
        from .outcomes import Outcomes

        return Outcomes()

    @cached_property
    def usage(self) -> "Usage":
        from .autoscaling.usage import Usage

        return Usage(self.informer)
