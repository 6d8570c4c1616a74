"""DeviceClass."""

from typing import Any

from ...helpers.resource_names import is_extended_resource
from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...rest.printers import AGE, NAME, age
from .beta import V1BETA1, ResourceGroupStrategy
from .common import limited_list, validate_configuration, validate_selectors


class DeviceClassStrategy(ResourceGroupStrategy):
    alike_versions = (*ResourceGroupStrategy.alike_versions, V1BETA1)
    checks_generate_name = False
    gated_fields = {"DRAExtendedResource": ("spec.extendedResourceName",)}
    generation_follows = ("spec",)
    columns = (NAME, AGE)

    def validate(self, obj: Object) -> Errors:
        spec, path = obj["spec"], Path("spec")
        yield from validate_selectors(spec, path, self.features)
        yield from limited_list(spec.get("config"), path / "config", validate_configuration, self.features)
        if (name := spec.get("extendedResourceName")) is not None and not is_extended_resource(name):
            yield invalid(path / "extendedResourceName", name, "must be a valid extended resource name")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from super().validate_update(obj, old)
        if not self.features.since("1.35"):  # each fault is reported twice: as on a create, and as on an update
            yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], age(obj, now)]


ENDPOINTS = {"": DeviceClassStrategy}
