"""PodTemplate."""

from collections.abc import Iterator
from typing import Any

from ...meta.field import Errors, Path
from ...meta.objects import Object, labels_of
from ...meta.selectors import format_label_map
from ...rest.printers import NAME, Column
from ...rest.strategy import Strategy
from ..apps.workload import container_cells
from ..podspec.defaults import default_template
from ..podspec.disabled import drop_disabled_fields
from ..podspec.template import template_warnings, validate_template

TEMPLATE = Path("template")


class PodTemplateStrategy(Strategy):
    generation_follows = ("template",)
    returns_deleted_object = True
    columns = (NAME, Column("Containers"), Column("Images"), Column("Pod Labels"))

    def default(self, obj: Object) -> None:
        default_template(obj["template"], self.features)

    def drop_disabled_fields(self, obj: Object, old: Object | None) -> None:
        drop_disabled_fields(obj["template"], old and old["template"], self.features)

    def validate(self, obj: Object) -> Errors:
        return validate_template(obj["template"], TEMPLATE, None, self.features)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from validate_template(obj["template"], TEMPLATE, old["template"], self.features)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        return template_warnings(obj["template"], TEMPLATE, self.features)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        if self.changes_generation(obj, old):
            yield from template_warnings(obj["template"], TEMPLATE, self.features)

    def cells(self, obj: Object, now: float) -> list[Any]:
        labels = format_label_map(labels_of(obj["template"]))
        return [obj["metadata"]["name"], *container_cells(obj["template"]), labels]


ENDPOINTS = {"": PodTemplateStrategy}
