"""Everything that can be chosen about a cluster."""

from dataclasses import dataclass
from pathlib import Path

from ..registry.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(Settings):
    bind_address: str = "127.0.0.1"
    port: int = 0  # any free one
    data: Path | None = None
    controllers: str = "all"
    nodes: int | None = None  # one if the kubelet runs, else none
    # For envtest, which brings its own certificates.
    serving_certificate: tuple[Path, Path] | None = None  # and its key
    client_ca: Path | None = None
