"""The devices of a slice, and the counters that they draw on."""

import re
from collections.abc import Iterator
from functools import partial

from ...meta import names
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import (
    at_most_bytes,
    at_most_items,
    chosen,
    formatted,
    formatted_if_set,
    present,
    present_and_formatted,
    present_and_one_of,
)
from ...versions.features import Features
from .capacity import validate_request_policy
from .common import MAX_ITEMS, lacking, limited_list, limited_set, validate_attribute_name, validate_binding_conditions
from .placement import validate_device_place
from .requests import taint_effects

MAX_DEVICES, MAX_ELABORATE_DEVICES = 128, 64
MAX_VALUES, MAX_VALUE_BYTES = 48, 64
MAX_TAINTS, MAX_COUNTER_SETS, MAX_CONSUMED_SETS = 16, 8, 2

_VALUE_TYPES = ("int", "bool", "string", "version")
_NUMBER = "(0|[1-9][0-9]*)"
_PRERELEASE = f"({_NUMBER}|[0-9]*[a-zA-Z-][0-9a-zA-Z-]*)"
_BUILD = "[0-9a-zA-Z-]+"
_is_semver = re.compile(
    rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_PRERELEASE}(\.{_PRERELEASE})*)?(\+{_BUILD}(\.{_BUILD})*)?"
).fullmatch


def validate_devices(spec: Object, path: Path, features: Features) -> Errors:
    """`path` is that of the slice's spec."""
    devices, counters = spec.get("devices"), spec.get("sharedCounters")
    if devices is not None and counters is not None and features.since("1.35"):
        yield invalid(path, "", "only one of `sharedCounters` or `devices` is allowed")
    is_elaborate = any(device.get("taints") or device.get("consumesCounters") for device in devices or ())
    limit = MAX_ELABORATE_DEVICES if is_elaborate and features.since("1.35") else MAX_DEVICES
    rule = partial(_validate_device, spec=spec, features=features)
    yield from limited_set(devices, path / "devices", rule, features, limit, key="name")
    yield from _validate_counter_sets(counters, path / "sharedCounters", "name", MAX_COUNTER_SETS, features)


def _validate_device(device: Object, path: Path, spec: Object, features: Features) -> Errors:
    yield from formatted(device["name"], path / "name", names.dns_label)
    yield from _validate_properties(device, path, features)
    taint = partial(_validate_taint, features=features)
    yield from limited_list(device.get("taints"), path / "taints", taint, features, MAX_TAINTS)
    consumed, at = device.get("consumesCounters"), path / "consumesCounters"
    yield from _validate_counter_sets(consumed, at, "counterSet", MAX_CONSUMED_SETS, features)
    yield from validate_device_place(device, path, spec)
    yield from validate_binding_conditions(device, path, features)


def _validate_properties(device: Object, path: Path, features: Features) -> Errors:
    values, is_shared = len(device.get("attributes", ())), bool(device.get("allowMultipleAllocations"))
    if (count := values + len(device.get("capacity", ()))) > MAX_ITEMS:
        yield invalid(path, count, f"the total number of attributes and capacities must not exceed {MAX_ITEMS}")
    if values > MAX_VALUES and features.since("1.36"):
        yield invalid(path, values, f"the total number of attribute values must not exceed {MAX_VALUES}")
    for field in ("attributes", "capacity"):
        for name, value, at in _entries(device, field, path, 96):
            yield from validate_attribute_name(name, path / field if features.since("1.36") else at, features)
            if field == "attributes":
                yield from _validate_attribute(value, at, features)
            else:
                yield from validate_request_policy(value, at, is_shared=is_shared)


def _entries(holder: Object, field: str, path: Path, longest: int) -> Iterator[tuple[str, Object, Path]]:
    """A path leaves out the middle of a name that is too long to be valid."""
    head, tail = (longest - 2) // 2, (longest - 3) // 2
    for name, value in (holder.get(field) or {}).items():
        yield name, value, (path / field)[name if len(name) <= longest else f"{name[:head]}...{name[-tail:]}"]


def _validate_attribute(attribute: Object, path: Path, features: Features) -> Errors:
    for name in ("string", "version"):
        yield from at_most_bytes(attribute.get(name), path / name, MAX_VALUE_BYTES)
    if "version" in attribute and not _is_semver(attribute["version"]):
        yield invalid(path / "version", attribute["version"], "must be a string compatible with semver.org spec 2.0.0")
    values = chosen(attribute, _VALUE_TYPES)
    if not values:
        yield lacking(path, "exactly one value must be specified", features)
    elif len(values) > 1:
        shown = {f"{name.title()}Value": attribute.get(name) for name in _VALUE_TYPES}
        shown |= {f"{name.title()}Values": None for name in _VALUE_TYPES if features.since("1.36")}
        yield invalid(path, shown, "exactly one value must be specified")


def _validate_taint(taint: Object, path: Path, features: Features) -> Errors:
    yield from formatted(taint["key"], path / "key", names.qualified_name)
    yield from formatted_if_set(taint.get("value"), path / "value", names.label_value)
    yield from present_and_one_of(taint["effect"], path / "effect", taint_effects(features))


def _validate_counter_sets(sets: list[Object] | None, path: Path, key: str, limit: int, features: Features) -> Errors:
    def validate_set(counted: Object, path: Path) -> Errors:
        counters, at = counted.get("counters"), path / "counters"
        yield from present_and_formatted(counted[key], path / key, names.dns_label)
        yield from (faults := present(counters, at) or at_most_items(counters, at, MAX_ITEMS))
        for name, _, own in () if faults else _entries(counted, "counters", path, 63):
            yield from formatted(name, at if features.since("1.36") else own, names.dns_label)

    return limited_set(sets, path, validate_set, features, limit, key=key)
