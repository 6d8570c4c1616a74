"""A Kubernetes 1.34 API server in one Python process."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .fixture.cluster import Cluster
    from .manifests.errors import ManifestError
    from .registry.admission.hooks import Admission, Denied
    from .registry.meta.errors import ApiError
    from .server.control.snapshot import Snapshot
    from .storage.errors import StorageError

__all__ = ["Admission", "ApiError", "Cluster", "Denied", "ManifestError", "Snapshot", "StorageError"]
_HOMES = {
    "Admission": ".registry.admission.hooks",
    "ApiError": ".registry.meta.errors",
    "Cluster": ".fixture.cluster",
    "Denied": ".registry.admission.hooks",
    "ManifestError": ".manifests.errors",
    "Snapshot": ".server.control.snapshot",
    "StorageError": ".storage.errors",
}


def __getattr__(name: str) -> Any:
    # pytest imports this package in every run, so nothing is loaded until it is asked for.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
