"""VolumeAttributesClass."""

from typing import Any

from ...meta.field import Errors
from ...meta.objects import Object
from ...meta.rules import present
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy
from .classes import PARAMETERS, validate_driver_and_parameters, validate_unchanged


class VolumeAttributesClassStrategy(Strategy):
    stored_version = "storage.k8s.io/v1"
    alike_versions = ("storage.k8s.io/v1beta1",)
    returns_deleted_object = True
    columns = (NAME, Column("DriverName"), AGE)

    def validate(self, obj: Object) -> Errors:
        yield from validate_driver_and_parameters(obj, "driverName")
        yield from present(obj.get("parameters"), PARAMETERS, "must contain at least one key/value pair")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_again(obj)
        yield from super().validate_update(obj, old)
        yield from validate_unchanged(obj, old, "driverName", "parameters")

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["driverName"], age(obj, now)]


ENDPOINTS = {"": VolumeAttributesClassStrategy}
