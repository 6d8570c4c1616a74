"""A Kubernetes API server in one Python process."""

import importlib
from typing import TYPE_CHECKING

# pytest imports this package in every run, so nothing is loaded until it is asked for. Type checkers read the first
# branch, and see no `__getattr__` that would make every misspelt name right.
if TYPE_CHECKING:
    from .containers.functions.container import Container as Container
    from .containers.functions.signals import Terminated as Terminated
    from .fixture.calls.caller import ApiWarning as ApiWarning
    from .fixture.calls.clock import AsyncClock as AsyncClock
    from .fixture.calls.clock import Clock as Clock
    from .fixture.calls.functions import FunctionRule as FunctionRule
    from .fixture.calls.objects import PatchType as PatchType
    from .fixture.calls.objects import Propagation as Propagation
    from .fixture.calls.sources import Manifests as Manifests
    from .fixture.cluster import AsyncCluster as AsyncCluster
    from .fixture.cluster import Cluster as Cluster
    from .fixture.waiting.conditions import Condition as Condition
    from .manifests.errors import ManifestError as ManifestError
    from .registry.admission.hooks import Admission as Admission
    from .registry.admission.hooks import Denied as Denied
    from .registry.admission.hooks import Hook as Hook
    from .registry.admission.hooks import Operation as Operation
    from .registry.meta.errors import ApiError as ApiError
    from .registry.meta.objects import Object as Object
    from .server.control.api.pods import Outcome as Outcome
    from .server.control.faults import Fault as Fault
    from .server.control.labels import Labels as Labels
    from .server.control.request_log import LoggedRequest as LoggedRequest
    from .server.control.snapshot import Snapshot as Snapshot
    from .server.control.verbs import Verb as Verb
    from .storage.errors import StorageError as StorageError
else:
    _HOMES = {
        "Container": ".containers.functions.container",
        "Terminated": ".containers.functions.signals",
        "FunctionRule": ".fixture.calls.functions",
        "AsyncClock": ".fixture.calls.clock",
        "Clock": ".fixture.calls.clock",
        "Labels": ".server.control.labels",
        "Manifests": ".fixture.calls.sources",
        "ApiWarning": ".fixture.calls.caller",
        "PatchType": ".fixture.calls.objects",
        "Propagation": ".fixture.calls.objects",
        "Outcome": ".server.control.api.pods",
        "AsyncCluster": ".fixture.cluster",
        "Cluster": ".fixture.cluster",
        "Condition": ".fixture.waiting.conditions",
        "ManifestError": ".manifests.errors",
        "Admission": ".registry.admission.hooks",
        "Denied": ".registry.admission.hooks",
        "Hook": ".registry.admission.hooks",
        "Operation": ".registry.admission.hooks",
        "ApiError": ".registry.meta.errors",
        "Object": ".registry.meta.objects",
        "Fault": ".server.control.faults",
        "LoggedRequest": ".server.control.request_log",
        "Snapshot": ".server.control.snapshot",
        "Verb": ".server.control.verbs",
        "StorageError": ".storage.errors",
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
