"""The beta versions of the group. v1beta2 has the fields of v1; v1beta1 nests requests and devices otherwise."""

from ...meta.objects import Object, dig
from ...rest.strategy import Strategy
from ...schema.scheme import Conversion
from .requests import default_demand, default_tolerations

V1BETA1 = "resource.k8s.io/v1beta1"


class ResourceGroupStrategy(Strategy):
    stored_version = "resource.k8s.io/v1"
    alike_versions: tuple[str, ...] = ("resource.k8s.io/v1beta2",)
    returns_deleted_object = True


class FlatRequests(Conversion):
    """A request has no `exactly`, but that struct's fields."""

    def __init__(self, *devices_at: str) -> None:
        self._devices_at = devices_at

    def _requests(self, obj: Object) -> list[Object]:
        return dig(obj, *self._devices_at, "requests") or []

    def default(self, obj: Object) -> None:
        for request in self._requests(obj):
            for demand in (request, *request.get("firstAvailable", ())):
                if demand is not request or demand["deviceClassName"]:
                    default_demand(demand)
        for result in dig(obj, "status", "allocation", "devices", "results") or ():
            default_tolerations(result)

    def to_stored(self, obj: Object) -> Object:
        for request in self._requests(obj):
            exactly = {name: request.pop(name) for name in request.keys() - {"name", "firstAvailable"}}
            if any(value != "" for value in exactly.values()):
                request["exactly"] = exactly
        return obj

    def from_stored(self, obj: Object) -> Object:
        for request in self._requests(obj):
            request |= request.pop("exactly", {})
        return obj


class BasicDevices(Conversion):
    """All of a device but its name is under `basic`."""

    def to_stored(self, obj: Object) -> Object:
        for device in obj["spec"].get("devices") or ():
            device |= device.pop("basic", {})
        return obj

    def from_stored(self, obj: Object) -> Object:
        for device in obj["spec"].get("devices") or ():
            device["basic"] = {name: device.pop(name) for name in device.keys() - {"name"}}
        return obj
