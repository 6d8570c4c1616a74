"""What a namespace's labels ask for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...meta.field import Errors, invalid
from ...meta.metadata import METADATA
from ...versions.features import Features

LEVELS = ("privileged", "baseline", "restricted")
_PREFIX = "pod-security.kubernetes.io/"
CHECKING_LABELS = (f"{_PREFIX}enforce", f"{_PREFIX}warn")
_VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,17})").fullmatch


class Standard(NamedTuple):
    level: str
    version: str

    @property
    def strictness(self) -> int:
        return LEVELS.index(self.level)

    def minor_in(self, features: Features) -> int:
        """A server knows no standard that is newer than itself."""
        return (
            features.minor if self.version == "latest" else min(features.minor, int(self.version.removeprefix("v1.")))
        )

    def __str__(self) -> str:
        return f"{self.level}:{self.version}"


def enforced(labels: Mapping[str, str]) -> Standard:
    level = labels.get(f"{_PREFIX}enforce", "privileged")
    return Standard(level if level in LEVELS else "restricted", _version(labels, "enforce"))


def warned(labels: Mapping[str, str]) -> Standard:
    """Without a level of its own, it follows what is enforced."""
    mode = "warn" if f"{_PREFIX}warn" in labels else "enforce"
    level = labels.get(_PREFIX + mode, "")
    version = _version(labels, "warn" if f"{_PREFIX}warn-version" in labels else mode)
    return Standard(level if level in LEVELS else "privileged", version)


def _version(labels: Mapping[str, str], mode: str) -> str:
    version = labels.get(f"{_PREFIX}{mode}-version", "latest")
    return version if _VERSION(version) else "latest"


def validate_labels(labels: Mapping[str, str]) -> Errors:
    for mode in ("enforce", "audit", "warn"):
        level_key, version_key = _PREFIX + mode, f"{_PREFIX}{mode}-version"
        if labels.get(level_key, "privileged") not in LEVELS:
            yield invalid((METADATA / "labels")[level_key], labels[level_key], f"must be one of {', '.join(LEVELS)}")
        if not _VERSION(labels.get(version_key, "latest")):
            yield invalid((METADATA / "labels")[version_key], labels[version_key], 'must be "latest" or "v1.x"')
