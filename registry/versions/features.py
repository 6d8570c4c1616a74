"""What rules ask to learn how their cluster behaves."""

from collections.abc import Mapping
from functools import lru_cache

from .gates import defaults_of
from .releases import DEFAULT_VERSION, minor_of


class Features:
    """A version, and the position of each feature gate. It never changes, so it can key a cache."""

    def __init__(self, version: str, switched: Mapping[str, bool]) -> None:
        self.version = version
        self.minor = minor_of(version)
        self._gates = defaults_of(version) | dict(switched)

    def on(self, gate: str) -> bool:
        """A name that no version knows is a KeyError."""
        return self._gates[gate]

    def since(self, version: str) -> bool:
        """Only for what Kubernetes changed without a gate."""
        return self.minor >= minor_of(version)


@lru_cache
def features_of(version: str = DEFAULT_VERSION, /, **switched: bool) -> Features:
    """Clusters with the same settings share one. The switches must be checked already."""
    return Features(version, switched)
