"""DeviceClass."""

from typing import Any

from ...meta.field import Errors, Path
from ...meta.objects import Object
from ...rest.printers import AGE, NAME, age
from .beta import V1BETA1, ResourceGroupStrategy
from .common import limited_list, validate_configuration, validate_selector


class DeviceClassStrategy(ResourceGroupStrategy):
    alike_versions = (*ResourceGroupStrategy.alike_versions, V1BETA1)
    checks_generate_name = False
    gated_fields = {"DRAExtendedResource": ("spec.extendedResourceName",)}
    generation_follows = ("spec",)
    columns = (NAME, AGE)

    def validate(self, obj: Object) -> Errors:
        for name, rule in (("selectors", validate_selector), ("config", validate_configuration)):
            yield from limited_list(obj["spec"].get(name), Path("spec", name), rule, self.features)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        if not self.features.since("1.35"):  # each fault is reported twice: as on a create, and as on an update
            yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], age(obj, now)]


ENDPOINTS = {"": DeviceClassStrategy}
