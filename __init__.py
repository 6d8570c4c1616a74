"""A Kubernetes 1.34 API server in one Python process."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .fixture.cluster import Cluster
    from .registry.meta.errors import ApiError

__all__ = ["ApiError", "Cluster"]
_HOMES = {"ApiError": ".registry.meta.errors", "Cluster": ".fixture.cluster"}


def __getattr__(name: str) -> Any:
    # pytest imports this package in every run, so nothing is loaded until it is asked for.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
