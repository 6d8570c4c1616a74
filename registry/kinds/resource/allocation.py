"""A claim's status: the devices that it was given, who may use them, and what their drivers report."""

import re

from ...catalog.resource import Resource
from ...fieldmanager.fieldset import FieldSet
from ...meta import names
from ...meta.addresses import canonical, parse_cidr
from ...meta.clock import Clock
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden, invalid
from ...meta.metadata import validate_conditions
from ...meta.objects import Object, dig
from ...meta.rules import at_most_bytes, at_most_items, formatted, present, present_and_one_of
from ...rest.backend import Authorizer
from ...rest.gated_fields import drop_gated_fields, in_use
from ...rest.informer import InformerFactory
from ...rest.request import Request
from ...rest.strategy import StatusStrategy, keep_metadata
from ...schema.go_structs import immutable_struct
from ...versions.features import Features
from ..podspec.node_selector import validate_node_selector
from ..podspec.storage_sources import validate_csi_driver_name
from .admin_access import validate_admin_access
from .common import (
    MAX_ITEMS,
    limited_list,
    limited_set,
    validate_binding_conditions,
    validate_driver_data,
    validate_pool_name,
)
from .requests import RequestNames
from .status_rights import validate_status_rights

MAX_CONSUMERS = 256
MAX_CONDITIONS = 8
MAX_ADDRESSES = 16
# The fields of consumable capacity in `spec.devices`. A stored claim that has one keeps them all.
CAPACITY, DISTINCT = "requests.exactly|firstAvailable.capacity", "constraints.distinctAttribute"

_ALLOCATION = Path("status", "allocation")
_RESERVED = Path("status", "reservedFor")
_DEVICE_AS_SHOWN: Object = {"Driver": {}, "Pool": {}, "Device": {}, "ShareID": {}}  # Go cannot print its interned names

_RESULTS = "status.allocation.devices.results"
_SHARES = {"DRAConsumableCapacity": (f"{_RESULTS}.shareID|consumedCapacity", "status.devices.shareID")}
_BINDING = (f"{_RESULTS}.bindingConditions|bindingFailureConditions",)
_UUID = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
_is_uuid = re.compile(_UUID.replace("x", "[0-9a-f]")).fullmatch

DeviceId = tuple[str, str, str, str]


class ClaimStatusStrategy(StatusStrategy):
    def __init__(self, resource: Resource, clock: Clock, *, informer: InformerFactory, authorizer: Authorizer) -> None:
        super().__init__(resource, clock)
        self.informer, self._authorizer = informer, authorizer
        self._request: Request | None = None
        if self.features.since("1.35"):
            self.reset_fields = FieldSet.of("metadata", "spec")

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        self._request = request  # validation follows with no await between

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        if old is not None:
            obj["spec"] = old["spec"]
            keep_metadata(obj, old)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        binding = _BINDING if self.features.since("1.35") else (*_BINDING, "status.allocation.allocationTimestamp")
        drop_gated_fields({"DRADeviceBindingConditions": binding}, self.features, obj, old)
        if not in_use(old["spec"]["devices"], CAPACITY, DISTINCT):
            drop_gated_fields(_SHARES, self.features, obj, old)
        if not in_use(old, "spec.devices.requests.exactly.adminAccess"):
            drop_gated_fields({"DRAAdminAccess": (f"{_RESULTS}.adminAccess",)}, self.features, obj, old)
        status, released = obj["status"], _allocated(old) - _allocated(obj)
        status["devices"] = [device for device in status.get("devices") or () if _identify(device) not in released]

    def validate_status(self, obj: Object, old: Object) -> Errors:
        allocation, before = obj["status"].get("allocation"), old["status"].get("allocation")
        if not any(result.get("adminAccess") for result in results_of(old)):
            yield from validate_admin_access(
                self.informer, self.features, obj, results_of(obj), _ALLOCATION / "devices" / "results"
            )
        if self._request and self.features.on("DRAResourceClaimGranularStatusAuthorization"):
            yield from validate_status_rights(self._authorizer, self._request, obj["status"], old["status"])
        yield from _validate_reservations(obj, old, self.features)
        yield from _validate_reports(
            obj["status"]["devices"], Path("status", "devices"), _allocated(obj), self.features
        )
        if allocation and before:
            yield from immutable_struct("resource.v1.AllocationResult", allocation, before, _ALLOCATION)
        elif allocation:
            yield from _validate_allocation(allocation, RequestNames(obj["spec"]["devices"], self.features))


def results_of(claim: Object) -> list[Object]:
    return dig(claim, "status", "allocation", "devices", "results") or []


def _identify(device: Object) -> DeviceId:
    return device["driver"], device["pool"], device["device"], device.get("shareID") or ""


def _allocated(claim: Object) -> set[DeviceId]:
    return set(map(_identify, results_of(claim)))


def _validate_device_id(device: Object, path: Path) -> Errors:
    yield from validate_csi_driver_name(device["driver"], path / "driver")
    yield from validate_pool_name(device["pool"], path / "pool")
    yield from formatted(device["device"], path / "device", names.dns_label)


def _validate_share(device: Object, path: Path) -> Errors:
    if (text := device.get("shareID")) is None or _is_uuid(text):
        return
    bare = text.lower().removeprefix("urn:uuid:").strip("{}")
    if _is_uuid(bare) or re.fullmatch("[0-9a-f]{32}", bare):
        why = f"uid must be in RFC 4122 normalized form, `{_UUID}` with lowercase hexadecimal characters"
    else:
        why = "error validating uid: invalid UUID " + ("format" if len(text) in (32, 36) else f"length: {len(text)}")
    yield invalid(path / "shareID", text, why)


def _validate_allocation(allocation: Object, requests: RequestNames) -> Errors:
    def validate_result(result: Object, path: Path) -> Errors:
        yield from requests.validate(result["request"], path / "request")
        yield from _validate_device_id(result, path)
        yield from validate_binding_conditions(result, path, requests.features)
        yield from _validate_share(result, path)

    def validate_configuration(config: Object, path: Path) -> Errors:
        yield from present_and_one_of(config["source"], path / "source", ("FromClaim", "FromClass"))
        yield from requests.validate_configuration(config, path)

    devices, path = allocation["devices"], _ALLOCATION / "devices"
    yield from limited_list(devices.get("results"), path / "results", validate_result, requests.features)
    yield from limited_list(
        devices.get("config"), path / "config", validate_configuration, requests.features, 2 * MAX_ITEMS
    )
    if "nodeSelector" in allocation:
        yield from validate_node_selector(allocation["nodeSelector"], _ALLOCATION / "nodeSelector")


def _validate_reservations(claim: Object, old: Object, features: Features) -> Errors:
    consumers, before = claim["status"].get("reservedFor") or [], old["status"].get("reservedFor", ())
    yield from limited_set(consumers, _RESERVED, _validate_consumer, features, MAX_CONSUMERS, key="uid")
    if consumers and "allocation" not in claim["status"]:
        yield forbidden(_RESERVED, "may not be specified when `allocated` is not set")
    elif "deletionTimestamp" in claim["metadata"] and any(consumer not in before for consumer in consumers):
        why = "new entries may not be added while `deallocationRequested` or `deletionTimestamp` are set"
        yield forbidden(_RESERVED, why)


def _validate_consumer(consumer: Object, path: Path) -> Errors:
    for name in ("resource", "name", "uid"):
        yield from present(consumer[name], path / name)


def _validate_reports(reports: list[Object], path: Path, allocated: set[DeviceId], features: Features) -> Errors:
    seen = set()
    for index, report in enumerate(reports):
        device = _identify(report)
        if device not in allocated:
            yield invalid(path[index], _DEVICE_AS_SHOWN, "must be an allocated device in the claim")
        if device in seen:
            yield duplicate(path[index] if features.since("1.35") else path[index] / "deviceID", _DEVICE_AS_SHOWN)
        seen.add(device)
        yield from _validate_report(report, path[index], features)


def _validate_report(report: Object, path: Path, features: Features) -> Errors:
    yield from _validate_device_id(report, path)
    yield from _validate_share(report, path)
    yield from at_most_items(report.get("conditions"), path / "conditions", MAX_CONDITIONS)
    yield from validate_conditions(report.get("conditions"), path / "conditions")
    if report.get("data") is not None:
        yield from validate_driver_data(report["data"], path / "data")
    network, path = report.get("networkData", {}), path / "networkData"
    yield from at_most_bytes(network.get("interfaceName"), path / "interfaceName", 256)
    yield from at_most_bytes(network.get("hardwareAddress"), path / "hardwareAddress", 128)
    yield from limited_set(network.get("ips"), path / "ips", _validate_interface_address, features, MAX_ADDRESSES)


def _validate_interface_address(text: str, path: Path) -> list[FieldError]:
    parsed = parse_cidr(text)
    if parsed is None:
        return [invalid(path, text, "must be a valid address in CIDR form, (e.g. 10.9.8.7/24 or 2001:db8::1/64)")]
    address, network = parsed
    return canonical(text, f"{address}/{network.prefixlen}", path)
