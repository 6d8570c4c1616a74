"""CSINode."""

from typing import Any

from ...gocompat.text import byte_length
from ...meta import names, rules
from ...meta.field import Errors, Path, duplicate, invalid
from ...meta.objects import Object, dig
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy
from ...schema.go_structs import immutable_struct
from ..podspec.storage_sources import validate_csi_driver_name

_DRIVERS = Path("spec", "drivers")
_MAX_NODE_ID_BYTES = 256


class CSINodeStrategy(Strategy):
    allow_unconditional_update = False
    returns_deleted_object = True
    columns = (NAME, Column("Drivers", "integer"), AGE)

    def validate(self, obj: Object) -> Errors:
        yield from rules.each(_drivers(obj), _DRIVERS, _validate_driver)
        yield from rules.unique_by(_drivers(obj), _DRIVERS, "name")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        """Drivers come and go, but none changes."""
        yield from list(self.validate_create(obj)) * (1 if self.features.since("1.36") else 2)
        before = {driver["name"]: self._fixed_part(driver) for driver in _drivers(old)}
        for driver in map(self._fixed_part, _drivers(obj)):
            yield from immutable_struct(
                "storage.v1.CSINodeDriver", driver, before.get(driver["name"], driver), _DRIVERS
            )

    def _fixed_part(self, driver: Object) -> Object:
        is_mutable = self.features.on("MutableCSINodeAllocatableCount")
        return {name: value for name, value in driver.items() if name != "allocatable" or not is_mutable}

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], len(_drivers(obj)), age(obj, now)]


def _drivers(obj: Object) -> list[Object]:
    return obj["spec"]["drivers"] or []


def _validate_driver(driver: Object, path: Path) -> Errors:
    yield from validate_csi_driver_name(driver["name"], path / "name")
    yield from rules.present(driver["nodeID"], path / "nodeID")
    if byte_length(driver["nodeID"]) > _MAX_NODE_ID_BYTES:
        yield invalid(path / "nodeID", driver["nodeID"], f"must be {_MAX_NODE_ID_BYTES} characters or less")
    yield from rules.non_negative(dig(driver, "allocatable", "count"), path / "allocatable" / "count")
    seen = set()
    for key in driver["topologyKeys"] or ():
        yield from rules.present(key, path)
        if key in seen:
            yield duplicate(path, key)
        seen.add(key)
        yield from rules.formatted(key, path, names.qualified_name)


ENDPOINTS = {"": CSINodeStrategy}
