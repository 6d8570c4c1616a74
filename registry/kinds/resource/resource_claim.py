"""ResourceClaim."""

from typing import Any

from ...catalog.resource import Resource
from ...fieldmanager.fieldset import FieldSet
from ...meta.clock import Clock
from ...meta.field import Errors, Path
from ...meta.objects import Object, dig
from ...rest.gated_fields import drop_gated_fields, in_use
from ...rest.informer import InformerFactory
from ...rest.printers import AGE, NAME, Column, age
from ...schema.go_structs import immutable_struct
from .admin_access import validate_admin_access
from .allocation import CAPACITY, DISTINCT, ClaimStatusStrategy, results_of
from .beta import V1BETA1, FlatRequests, ResourceGroupStrategy
from .requests import default_requests, default_tolerations, validate_requests

SPEC = Path("spec")

_GATED_IN_DEVICES = {
    "DRAAdminAccess": ("requests.exactly.adminAccess",),
    "DRAPrioritizedList": ("requests.firstAvailable",),
}
_TOLERATIONS = {"DRADeviceTaints": ("requests.exactly|firstAvailable.tolerations",)}


class ClaimSpecStrategy(ResourceGroupStrategy):
    """For a claim and for a template of claims. Neither's spec can change."""

    devices_at: tuple[str, ...]

    def __init__(self, resource: Resource, clock: Clock, *, informer: InformerFactory) -> None:
        super().__init__(resource, clock)
        self.informer = informer

    def devices(self, obj: Object | None) -> Any:
        return dig(obj, *self.devices_at)

    def default(self, obj: Object) -> None:
        default_requests(self.devices(obj))

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        """Before 1.35 `distinctAttribute` and tolerations stay, though their gates are off."""
        devices, before = self.devices(obj), self.devices(old)
        drop_gated_fields(_GATED_IN_DEVICES, self.features, devices, before)
        if self.features.since("1.35"):
            sharing = {"DRAConsumableCapacity": (CAPACITY, DISTINCT)}
            drop_gated_fields(sharing | _TOLERATIONS, self.features, devices, before)
        elif not in_use(before, DISTINCT):
            drop_gated_fields({"DRAConsumableCapacity": (CAPACITY,)}, self.features, devices, before)

    def validate_create(self, obj: Object) -> Errors:
        exact = [request.get("exactly", {}) for request in self.devices(obj).get("requests") or ()]
        yield from validate_admin_access(self.informer, self.features, obj, exact, SPEC / "devices" / "requests")
        yield from super().validate_create(obj)

    def validate(self, obj: Object) -> Errors:
        return validate_requests(self.devices(obj), Path(*self.devices_at), self.features)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        """Before 1.35 each fault is reported twice. Then a claim's spec is only compared; in 1.36 a template's."""
        is_repeated = not self.features.since("1.35")
        is_template = self.resource.kind != "ResourceClaim"
        if is_repeated or (is_template and not self.features.since("1.36")):
            yield from super().validate_create(obj)
        elif not is_template:
            yield from self.validate_metadata(obj)
        yield from self.validate_metadata_update(obj, old)
        yield from immutable_struct(f"resource.v1.{self.resource.kind}Spec", obj["spec"], old["spec"], SPEC)
        if is_repeated:
            yield from self.validate(obj)


class ClaimStrategy(ClaimSpecStrategy):
    devices_at = ("spec", "devices")
    conversions = {V1BETA1: FlatRequests(*devices_at)}
    reset_fields = FieldSet.of("status")
    columns = (NAME, Column("State"), AGE)

    def default(self, obj: Object) -> None:
        super().default(obj)
        for result in results_of(obj):
            default_tolerations(result)

    def cells(self, obj: Object, now: float) -> list[Any]:
        states = {
            "deleted": "deletionTimestamp" in obj["metadata"],
            "allocated": "allocation" in obj["status"],
            "reserved": "reservedFor" in obj["status"],
        }
        return [obj["metadata"]["name"], ",".join(filter(states.get, states)) or "pending", age(obj, now)]


ENDPOINTS = {"": ClaimStrategy, "status": ClaimStatusStrategy}
