"""The version of Kubernetes that wrote a data file or a snapshot, and the versions that may open it."""

from ...storage.errors import StorageError
from ..versions.releases import VERSIONS, minor_of


def check_can_open(stored: str, version: str, origin: object) -> None:
    """A cluster is upgraded, and never downgraded."""
    if stored not in VERSIONS:
        raise StorageError(f"{origin} is of Kubernetes {stored!r}, which this kubesim does not have")
    if minor_of(stored) > minor_of(version):
        raise StorageError(f"{origin} is of Kubernetes {stored}, and {version} is older: use {stored} or a later one")
