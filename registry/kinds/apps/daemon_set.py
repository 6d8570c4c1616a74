"""DaemonSet."""

from collections.abc import Iterator
from typing import Any

from ...meta.field import Errors, Path, invalid, not_supported, required
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object
from ...meta.rules import immutable
from ...meta.selectors import format_label_map, format_label_selector
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, set_defaults
from ...schema.go_structs import go_struct
from ..podspec.template import validate_template
from .annotations import number_in_annotation, without_annotation
from .counts import STATUS, is_zero, validate_amount, validate_at_most_all, validate_collision_count, validate_counts
from .workload import (
    SELECTOR,
    SPEC,
    TEMPLATE,
    WIDE_COLUMNS,
    WorkloadStrategy,
    container_cells,
    labels_mismatch,
    selects,
    validate_runs_forever,
    validate_selects_something,
)

TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"

_COUNT_COLUMNS = {
    "Desired": "desiredNumberScheduled",
    "Current": "currentNumberScheduled",
    "Ready": "numberReady",
    "Up-to-date": "updatedNumberScheduled",
    "Available": "numberAvailable",
}


class DaemonSetStrategy(WorkloadStrategy):
    names_its_pods = False
    columns = (NAME, *(Column(name, "integer") for name in _COUNT_COLUMNS), Column("Node Selector"), AGE, *WIDE_COLUMNS)

    def default(self, obj: Object) -> None:
        strategy = obj["spec"]["updateStrategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            set_defaults(strategy.setdefault("rollingUpdate", {}), maxUnavailable=1, maxSurge=0)
        set_defaults(obj["spec"], revisionHistoryLimit=10)
        obj["metadata"].setdefault("annotations", {}).setdefault(TEMPLATE_GENERATION, "0")
        _template_generation(obj)  # refuses one that is no number
        super().default(obj)

    def prepare_for_create(self, obj: Object) -> None:
        super().prepare_for_create(obj)
        _set_template_generation(obj, max(_template_generation(obj), 1))

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        super().prepare_for_update(obj, old)
        _set_template_generation(obj, _template_generation(old) + self.template_changed(obj, old))

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec = obj["spec"]
        selector, template = spec["selector"], spec["template"]
        if old:
            yield from immutable(selector, old["spec"]["selector"], SELECTOR)
        yield from validate_label_selector(selector, SELECTOR)
        if selects(selector, template) is False:
            yield from labels_mismatch(template)
        yield from validate_selects_something(selector, "daemonset")
        yield from validate_template(template, TEMPLATE, self.template(old), self.features)
        yield from validate_runs_forever(template, "DaemonSet")
        yield from validate_counts(spec, SPEC, "minReadySeconds")
        yield from _validate_strategy(spec["updateStrategy"], SPEC / "updateStrategy")
        yield from validate_counts(spec, SPEC, "revisionHistoryLimit")

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        if self.template_changed(obj, old):
            yield from super().warnings_on_update(obj, old)

    def row_metadata(self, obj: Object) -> Object:
        return without_annotation(obj, TEMPLATE_GENERATION)

    def cells(self, obj: Object, now: float) -> list[Any]:
        template = obj["spec"]["template"]
        return [
            obj["metadata"]["name"],
            *(obj["status"].get(name, 0) for name in _COUNT_COLUMNS.values()),
            format_label_map(template["spec"].get("nodeSelector")),
            age(obj, now),
            *container_cells(template),
            format_label_selector(obj["spec"]["selector"]),
        ]


class DaemonSetStatusStrategy(StatusStrategy):
    def prepare_for_update(self, obj: Object, old: Object) -> None:
        _set_template_generation(obj, _template_generation(old))

    def validate_status(self, obj: Object, old: Object) -> Errors:
        yield from validate_counts(
            obj["status"],
            STATUS,
            *("currentNumberScheduled", "numberMisscheduled", "desiredNumberScheduled", "numberReady"),
            *("observedGeneration", "updatedNumberScheduled", "numberAvailable", "numberUnavailable", "collisionCount"),
        )
        yield from validate_collision_count(obj["status"], old["status"])


def _template_generation(obj: Object) -> int:
    return number_in_annotation(obj, TEMPLATE_GENERATION) or 0


def _set_template_generation(obj: Object, generation: int) -> None:
    obj["metadata"].setdefault("annotations", {})[TEMPLATE_GENERATION] = str(generation)


def _validate_strategy(strategy: Object, path: Path) -> Errors:
    if strategy["type"] == "RollingUpdate":
        yield from _validate_rolling_update(strategy["rollingUpdate"], path / "rollingUpdate")
    elif strategy["type"] != "OnDelete":
        yield not_supported(path, go_struct("apps.v1.DaemonSetUpdateStrategy", strategy), ("RollingUpdate", "OnDelete"))


def _validate_rolling_update(rolling: Object, path: Path) -> Errors:
    for rule in (validate_amount, validate_at_most_all):
        for name in ("maxUnavailable", "maxSurge"):
            yield from rule(rolling[name], path / name)
    replaces, surges = not is_zero(rolling["maxUnavailable"]), not is_zero(rolling["maxSurge"])
    if replaces and surges:
        yield invalid(path / "maxSurge", rolling["maxSurge"], "may not be set when maxUnavailable is non-zero")
    elif not replaces and not surges:
        yield required(path / "maxUnavailable", "cannot be 0 when maxSurge is 0")


ENDPOINTS = {"": DaemonSetStrategy, "status": DaemonSetStatusStrategy}
