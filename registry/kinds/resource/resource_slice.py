"""ResourceSlice."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...gocompat.text import quote
from ...meta import names
from ...meta.errors import bad_request
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, same
from ...meta.rules import at_most_bytes, chosen, formatted, immutable
from ...rest.printers import AGE, NAME, Column, age
from ...schema.go_structs import go_struct
from ...versions.features import Features
from ..podspec.node_selector import validate_node_selector
from ..podspec.storage_sources import validate_csi_driver_name
from .beta import V1BETA1, BasicDevices, ResourceGroupStrategy
from .common import MAX_ITEMS, lacking, limited_set, validate_attribute_name, validate_pool_name

SPEC = Path("spec")
MAX_DEVICES = 128
MAX_VALUE_BYTES = 64

_VALUE_TYPES = ("int", "bool", "string", "version")
_ONE_PLACE = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
_NUMBER = "(0|[1-9][0-9]*)"
_PRERELEASE = f"({_NUMBER}|[0-9]*[a-zA-Z-][0-9a-zA-Z-]*)"
_BUILD = "[0-9a-zA-Z-]+"
_is_semver = re.compile(
    rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_PRERELEASE}(\.{_PRERELEASE})*)?(\+{_BUILD}(\.{_BUILD})*)?"
).fullmatch


class SliceStrategy(ResourceGroupStrategy):
    conversions = {V1BETA1: BasicDevices()}
    gated_fields = {
        "DRAConsumableCapacity": ("spec.devices.allowMultipleAllocations", "spec.devices.capacity.*.requestPolicy"),
        "DRADeviceBindingConditions": ("spec.devices.bindingConditions|bindingFailureConditions|bindsToNode",),
        "DRADeviceTaints": ("spec.devices.taints",),
        "DRAPartitionableDevices": (
            "spec.sharedCounters|perDeviceNodeSelection",
            "spec.devices.consumesCounters|nodeName|nodeSelector|allNodes",
        ),
    }
    generation_follows = ("spec",)
    selectable = ("spec.nodeName", "spec.driver")
    columns = (NAME, Column("Node"), Column("Driver"), Column("Pool"), AGE)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        # On the real server, even fields that are then dropped raise the generation.
        obj["metadata"]["generation"] += not same(obj["spec"], old["spec"])
        super().prepare_for_update(obj, old)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from validate_csi_driver_name(spec["driver"], SPEC / "driver")
        yield from _validate_pool(spec["pool"], SPEC / "pool")
        yield from _validate_place(spec)
        rule = partial(_validate_device, features=self.features)
        yield from limited_set(spec.get("devices"), SPEC / "devices", rule, self.features, MAX_DEVICES, key="name")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        spec, before = obj["spec"], old["spec"]
        yield from self.validate_metadata_update(obj, old)
        yield from immutable(spec["pool"]["name"], before["pool"]["name"], SPEC / "pool" / "name")
        for name in ("driver", "nodeName"):
            yield from immutable(spec.get(name), before.get(name), SPEC / name)
        yield from self.validate(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if (driver := obj["spec"]["driver"]) != driver.lower() and self.features.since("1.35"):
            yield f"spec.driver: driver names should be lowercase; {quote(driver)} contains uppercase characters"

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def field_label(self, label: str) -> str:
        if label not in ("metadata.name", *self.selectable):
            raise bad_request(f"field label not supported for resource.k8s.io/v1, Kind=ResourceSlice: {label}")
        return label

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [obj["metadata"]["name"], spec.get("nodeName", ""), spec["driver"], spec["pool"]["name"], age(obj, now)]


def _validate_pool(pool: Object, path: Path) -> Errors:
    yield from validate_pool_name(pool["name"], path / "name")
    if pool["resourceSliceCount"] <= 0:
        yield invalid(path / "resourceSliceCount", pool["resourceSliceCount"], "must be greater than zero")
    if pool["generation"] < 0:
        yield invalid(path / "generation", pool["generation"], "must be greater than or equal to zero")


def _validate_place(spec: Object) -> Errors:
    """Which nodes can reach the devices."""
    if name := spec.get("nodeName"):
        yield from formatted(name, SPEC / "nodeName", names.dns_subdomain)
    elif name == "":
        yield invalid(SPEC / "nodeName", "", "must be either unset or set to a non-empty string")
    if selector := spec.get("nodeSelector"):
        yield from validate_node_selector(selector, SPEC / "nodeSelector")
        if len((terms := selector["nodeSelectorTerms"]) or ()) != 1:
            shown = terms and [go_struct("core.v1.NodeSelectorTerm", term) for term in terms]
            path = SPEC / "nodeSelector" / "nodeSelectorTerms"
            yield invalid(path, shown, "must have exactly one node selector term")
    if spec.get("allNodes") is False:
        yield invalid(SPEC / "allNodes", False, "must be either unset or set to true")
    given = [f"`{name}`" for name in ("nodeName", "nodeSelector", "allNodes") if spec.get(name)]
    if not given:
        yield required(SPEC, _ONE_PLACE)
    elif len(given) > 1:
        yield invalid(SPEC, "{" + ", ".join(given) + "}", f"{_ONE_PLACE}, but multiple fields are set")


def _validate_device(device: Object, path: Path, features: Features) -> Errors:
    yield from formatted(device["name"], path / "name", names.dns_label)
    if (count := len(device.get("attributes", ())) + len(device.get("capacity", ()))) > MAX_ITEMS:
        yield invalid(path, count, f"the total number of attributes and capacities must not exceed {MAX_ITEMS}")
    for name, attribute, at in _entries(device, "attributes", path):
        yield from validate_attribute_name(name, at, features)
        yield from _validate_attribute(attribute, at, features)
    for name, _, at in _entries(device, "capacity", path):
        yield from validate_attribute_name(name, at, features)


def _entries(device: Object, field: str, path: Path) -> Iterator[tuple[str, Object, Path]]:
    """A path leaves out the middle of a name that is too long to be valid."""
    for name, value in device.get(field, {}).items():
        yield name, value, (path / field)[name if len(name) <= 96 else f"{name[:47]}...{name[-46:]}"]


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
        yield invalid(path, shown, "exactly one value must be specified")


ENDPOINTS = {"": SliceStrategy}
