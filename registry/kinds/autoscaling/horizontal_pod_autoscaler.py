"""HorizontalPodAutoscaler. It is stored as v2; `conversions` has the other versions."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import non_negative
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import StatusStrategy, Strategy
from ...versions.features import Features
from .behavior import validate_behavior
from .conversions import CONVERSIONS
from .defaults import default_autoscaler
from .metrics import validate_metrics
from .reference import validate_scale_target
from .targets import targets_cell

SPEC = Path("spec")


class AutoscalerStrategy(Strategy):
    """Users write the spec; the status belongs to the autoscaling controller."""

    gated_fields = {"HPAConfigurableTolerance": ("spec.behavior.*.tolerance",)}
    stored_version = "autoscaling/v2"
    conversions = CONVERSIONS
    reset_fields = FieldSet.of("status")
    columns = (NAME, *map(Column, ("Reference", "Targets", "MinPods", "MaxPods", "Replicas")), AGE)

    def default(self, obj: Object) -> None:
        default_autoscaler(obj)

    def validate(self, obj: Object) -> Errors:
        faults = self._validate_spec(obj)
        if self.features.since("1.34"):
            return faults
        return (fault for fault in faults if not str(fault.path).endswith(".apiVersion"))  # of references

    def _validate_spec(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from validate_replica_range(spec, SPEC, self.features)
        yield from validate_scale_target(spec["scaleTargetRef"], SPEC / "scaleTargetRef")
        yield from validate_metrics(spec["metrics"], SPEC / "metrics", scales_to_zero=spec["minReplicas"] == 0)
        yield from validate_behavior(spec.get("behavior"), SPEC / "behavior")

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        return [
            obj["metadata"]["name"],
            "{kind}/{name}".format_map(spec["scaleTargetRef"]),
            targets_cell(spec["metrics"], status.get("currentMetrics") or []),
            str(spec["minReplicas"]),
            spec["maxReplicas"],
            status.get("currentReplicas", 0),
            age(obj, now),
        ]


class AutoscalerStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        for name in ("currentReplicas", "desiredReplicas"):
            yield from non_negative(obj["status"].get(name), Path("status", name))


def validate_replica_range(spec: Object, path: Path, features: Features) -> Errors:
    # Defaulting has set minReplicas. An absent maxReplicas is reported as Go's zero value.
    low, high = spec["minReplicas"], spec["maxReplicas"]
    if low < 1:
        yield invalid(path / "minReplicas", low, "must be greater than or equal to 1")
    if high == 0 and features.since("1.36"):
        yield required(path / "maxReplicas", "must be set and greater than 0")
    elif high < 1:
        least = "or equal to 1" if features.since("1.36") else "0"
        yield invalid(path / "maxReplicas", high, f"must be greater than {least}")
    if high < low:
        yield invalid(path / "maxReplicas", high, "must be greater than or equal to `minReplicas`")


ENDPOINTS = {"": AutoscalerStrategy, "status": AutoscalerStatusStrategy}
