"""Checks the version and the feature gates that a user asked for."""

import re
from collections.abc import Iterator, Mapping

from ..gocompat.text import aggregate, plain
from ..versions.features import Features, features_of
from ..versions.gates import gates_of
from ..versions.releases import DEFAULT_VERSION, VERSIONS
from ..versions.simulated import NEEDS, SWITCHABLE
from .settings import SettingError, Settings

_RELEASE = re.compile(r"v?(1\.\d+)(\.\d+)?")
_WHOLE_STAGES = ("AllAlpha", "AllBeta")


def served_version(wanted: object) -> str:
    """`v1.36.2` is 1.36."""
    match = _RELEASE.fullmatch(str(wanted).strip())
    if not match or match[1] not in VERSIONS:
        raise SettingError(f"there is no Kubernetes version {str(wanted)!r} here: choose from {', '.join(VERSIONS)}")
    return match[1]


def chosen_features(settings: Settings) -> Features:
    version, switches = served_version(settings.kubernetes_version or DEFAULT_VERSION), settings.feature_gates
    if not switches:
        return features_of(version)
    if faults := list(_refusals(version, switches)):
        raise SettingError(aggregate(faults))
    features = features_of(version, **switches)
    if faults := list(_unmet_needs(features)):
        raise SettingError(aggregate(faults))
    return features


def _refusals(version: str, switches: Mapping[str, bool]) -> Iterator[str]:
    gates = gates_of(version)
    for name, wanted in switches.items():
        if not isinstance(wanted, bool):
            yield f"invalid value of {name}={wanted!r}: it must be True or False"
        elif name in _WHOLE_STAGES:
            yield f"kubesim does not simulate {name}: name each feature gate"
        elif not (gate := gates.get(name)):
            yield f"unrecognized feature gate: {name}"
        elif wanted != gate.default and gate.locked:
            yield f"cannot set feature gate {name} to {plain(wanted)}, feature is locked to {plain(gate.default)}"
        elif wanted != gate.default and name not in SWITCHABLE:
            yield f"kubesim does not simulate the feature gate {name}: in {version} it stays {plain(gate.default)}"


def _unmet_needs(features: Features) -> Iterator[str]:
    for name, needed in NEEDS.items() if features.since("1.35") else ():
        if features.on(name) and (missing := [gate for gate in needed if not features.on(gate)]):
            yield f"{name} is enabled, but depends on features that are disabled: {plain(missing)}"
