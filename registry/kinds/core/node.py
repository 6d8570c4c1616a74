"""Node."""

import re
from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import quote
from ...helpers.resource_names import validate_resource_amount
from ...meta.addresses import cidr_warnings, legacy_cidr, parse_cidr
from ...meta.field import Errors, Path, duplicate, forbidden, internal, invalid
from ...meta.metadata import METADATA
from ...meta.names import longer_than
from ...meta.objects import Object, condition_of, dig, labels_of
from ...meta.rules import each
from ...rest.printers import AGE, NAME, Column, age, wide
from ...rest.strategy import StatusStrategy, Strategy, drop
from ..podspec.defaults import round_amounts
from .namespace import cluster_field_label
from .node_taints import validate_node_annotations, validate_taints
from .proxies import NodeProxy

_SPEC, _STATUS = Path("spec"), Path("status")
_POD_CIDRS = _SPEC / "podCIDRs"
_TAINTS = METADATA / "taints"  # where the real server reports them
_RESOURCE_LISTS = ("capacity", "allocatable")
_ROLE_PREFIX = "node-role.kubernetes.io/"
_is_feature_name = re.compile("[A-Z][a-zA-Z0-9]*+(/[a-zA-Z][a-zA-Z0-9]*+)*+").fullmatch
_FEATURE_NAME_RULE = (
    "must start with an UpperCamelCase segment, with subsequent segments separated by '/' "
    "(e.g., MyFeature or MyFeature/mySubFeature), and contain only alphanumeric characters and slashes"
)


class NodeStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    gated_fields = {"NodeDeclaredFeatures": ("status.declaredFeatures",)}
    selectable = ("spec.unschedulable",)
    columns = (
        *(NAME, Column("Status"), Column("Roles"), AGE, Column("Version")),
        *map(wide, ("Internal-IP", "External-IP", "OS-Image", "Kernel-Version", "Container-Runtime")),
    )

    def default(self, obj: Object) -> None:
        spec, status = obj["spec"], obj["status"]
        first, listed = spec.get("podCIDR"), spec.get("podCIDRs")
        if first and (not listed or listed[0] != first):
            spec["podCIDRs"] = [first]
        elif listed and listed[0]:
            spec["podCIDR"] = listed[0]
        if "capacity" in status:
            status.setdefault("allocatable", dict(status["capacity"]))
        for name in _RESOURCE_LISTS:
            round_amounts(status.get(name))

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        """A kubelet registers its node together with the status."""
        if old is not None:
            super().discard_reset_fields(obj, old)

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        super().drop_disabled_fields(obj, old)
        drop(obj["spec"], "configSource")
        drop(obj["status"], "config")

    def validate(self, obj: Object) -> Errors:
        yield from _validate_always(obj)
        yield from _validate_declared_features(obj)
        swap = dig(obj, "status", "nodeInfo", "swap", "capacity")
        if swap is not None and swap <= 0:
            yield invalid(METADATA / "nodeSwapStatus" / "capacity", swap, "must be greater than zero")
        yield from _validate_pod_cidrs(obj["spec"].get("podCIDRs", []))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from self.validate_metadata_update(obj, old)
        yield from _validate_change(obj, old)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        if "externalID" in obj["spec"]:
            yield "spec.externalID: this field is deprecated, and is unused by Kubernetes"
        for index, text in enumerate(obj["spec"].get("podCIDRs", ())):
            yield from cidr_warnings(text, _POD_CIDRS[index])

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def canonicalize(self, obj: Object) -> None:
        if not obj["status"].get("allocatable"):
            drop(obj["status"], "allocatable")  # storage forgets that it was empty, so it gets its default

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        return {"spec.unschedulable": "true" if obj["spec"].get("unschedulable") else "false"}

    def field_label(self, label: str) -> str:
        return cluster_field_label(self, label)

    def cells(self, obj: Object, now: float) -> list[Any]:
        info = obj["status"]["nodeInfo"]
        if info["architecture"] and self.features.since("1.36"):
            info = info | {"kernelVersion": f"{info['kernelVersion'] or '<unknown>'} ({info['architecture']})"}
        addresses = {entry["type"]: entry["address"] for entry in reversed(obj["status"].get("addresses", ()))}
        return [
            *(obj["metadata"]["name"], _show_status(obj), _show_roles(obj), age(obj, now), info["kubeletVersion"]),
            *(addresses.get(kind, "<none>") for kind in ("InternalIP", "ExternalIP")),
            *(info[name] or "<unknown>" for name in ("osImage", "kernelVersion", "containerRuntimeVersion")),
        ]


class NodeStatusStrategy(StatusStrategy):
    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        """As on the real server, declared features stay whatever their gate."""
        drop(obj["status"], "config")

    def validate_status(self, obj: Object, old: Object) -> Errors:
        return _validate_change(obj, old)


def _validate_always(node: Object) -> Errors:
    yield from validate_node_annotations(node)
    yield from validate_taints(node["spec"].get("taints"), _TAINTS)
    for field in _RESOURCE_LISTS:
        for name, amount in node["status"].get(field, {}).items():
            yield from validate_resource_amount(name, amount, _STATUS / field / name)


def _validate_declared_features(node: Object) -> Errors:
    listed, path = node["status"].get("declaredFeatures") or [], _STATUS / "declaredFeatures"
    for index, name in enumerate(listed):
        if index and name == listed[index - 1]:
            yield duplicate(path[index], name)
        elif index and name < listed[index - 1]:
            yield invalid(path[index], name, "list must be sorted alphabetically")
        if len(name) > 253 or not _is_feature_name(name):
            why = longer_than(253) if len(name) > 253 else _FEATURE_NAME_RULE
            yield invalid(path[index], name, f"invalid feature name {quote(name)}: {why}")


def _validate_pod_cidrs(listed: list[str]) -> Errors:
    yield from each(listed, _POD_CIDRS, legacy_cidr)
    if len(listed) < 2:
        return
    ranges = list(map(parse_cidr, listed))
    if None in ranges:
        index = ranges.index(None)
        cause = f"invalid CIDR[{index}]: <nil> (invalid CIDR address: {listed[index]})"
        yield internal(_POD_CIDRS, f"invalid PodCIDRs. failed to check with dual stack with error:{cause}")
    if sorted(found[1].version if found else 0 for found in ranges) != [4, 6]:
        yield invalid(_POD_CIDRS, listed, "may specify no more than one CIDR for each IP family")


def _validate_change(node: Object, old: Object) -> Errors:
    yield from _validate_always(node)
    yield from _validate_declared_features(node)
    seen = set()
    for index, entry in enumerate(node["status"].get("addresses", ())):
        if (pair := (entry["type"], entry["address"])) in seen:
            yield duplicate((_STATUS / "addresses")[index], {"Type": pair[0], "Address": pair[1]})
        seen.add(pair)
    spec, before = node["spec"], old["spec"]
    for field, name in (("podCIDRs", "podCIDR"), ("providerID", "providerID")):
        if field in before and spec.get(field) != before[field]:
            yield forbidden(_SPEC / field, f'node updates may not change {name} except from "" to valid')
    if spec.get("externalID") != before.get("externalID"):
        yield forbidden(_SPEC / "externalID", "may not be updated")


def _show_status(node: Object) -> str:
    ready = condition_of(node, "Ready")
    state = "Unknown" if ready is None else "Ready" if ready["status"] == "True" else "NotReady"
    return f"{state},SchedulingDisabled" if node["spec"].get("unschedulable") else state


def _show_roles(node: Object) -> str:
    labels = labels_of(node)
    roles = {key.removeprefix(_ROLE_PREFIX) for key in labels if key.startswith(_ROLE_PREFIX)}
    return ",".join(sorted({*roles, labels.get("kubernetes.io/role", "")} - {""})) or "<none>"


ENDPOINTS = {"": NodeStrategy, "status": NodeStatusStrategy, "proxy": NodeProxy}
