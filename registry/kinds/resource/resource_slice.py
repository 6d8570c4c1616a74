"""ResourceSlice."""

from collections.abc import Iterator
from typing import Any

from ...gocompat.text import quote
from ...meta.errors import bad_request
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object, same
from ...meta.rules import immutable
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import set_defaults
from ..podspec.storage_sources import validate_csi_driver_name
from .beta import V1BETA1, BasicDevices, ResourceGroupStrategy
from .common import validate_pool_name
from .devices import validate_devices
from .placement import validate_slice_place

SPEC = Path("spec")


class SliceStrategy(ResourceGroupStrategy):
    conversions = {V1BETA1: BasicDevices()}
    gated_fields = {
        "DRAConsumableCapacity": ("spec.devices.allowMultipleAllocations", "spec.devices.capacity.*.requestPolicy"),
        "DRADeviceBindingConditions": ("spec.devices.bindingConditions|bindingFailureConditions|bindsToNode",),
        "DRADeviceTaints": ("spec.devices.taints",),
        "DRAListTypeAttributes": ("spec.devices.attributes.*.bools|ints|strings|versions",),
        "DRANodeAllocatableResources": ("spec.devices.nodeAllocatableResourceMappings",),
        "DRAPartitionableDevices": (
            "spec.sharedCounters|perDeviceNodeSelection",
            "spec.devices.consumesCounters|nodeName|nodeSelector|allNodes",
        ),
    }
    generation_follows = ("spec",)
    selectable = ("spec.nodeName", "spec.driver")
    columns = (NAME, Column("Node"), Column("Driver"), Column("Pool"), AGE)

    def default(self, obj: Object) -> None:
        for device in obj["spec"].get("devices") or ():
            for taint in device.get("taints") or ():
                set_defaults(taint, timeAdded=self.clock.timestamp())

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        # On the real server, even fields that are then dropped raise the generation.
        obj["metadata"]["generation"] += not same(obj["spec"], old["spec"])
        super().prepare_for_update(obj, old)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from validate_csi_driver_name(spec["driver"], SPEC / "driver")
        yield from _validate_pool(spec["pool"], SPEC / "pool")
        yield from validate_slice_place(spec, SPEC)
        yield from validate_devices(spec, SPEC, self.features)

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


ENDPOINTS = {"": SliceStrategy}
