"""Deployment."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta.field import Errors, Path, forbidden, invalid, not_supported
from ...meta.objects import Object, annotations_of
from ...meta.rules import immutable, non_negative, remembered
from ...meta.selectors import format_label_selector
from ...rest.printers import AGE, NAME, Column, age
from ...rest.scale import Scale
from ...rest.strategy import StatusStrategy, set_defaults
from ...schema.go_structs import go_struct
from .annotations import number_in_annotation, without_annotation
from .counts import (
    STATUS,
    is_zero,
    validate_amount,
    validate_at_most_all,
    validate_collision_count,
    validate_counts,
    validate_shares,
)
from .replica_set import validate_selected_template
from .workload import SELECTOR, SPEC, WIDE_COLUMNS, WorkloadStrategy, container_cells

ROLLBACK_TO = "deprecated.deployment.rollback.to"


class DeploymentStrategy(WorkloadStrategy):
    # Annotations count because the controller copies them to its ReplicaSets.
    generation_follows = ("spec", "metadata.annotations")
    columns = (NAME, Column("Ready"), Column("Up-to-date"), Column("Available"), AGE, *WIDE_COLUMNS)

    def default(self, obj: Object) -> None:
        spec, strategy = obj["spec"], obj["spec"]["strategy"]
        set_defaults(spec, replicas=1, revisionHistoryLimit=10, progressDeadlineSeconds=600)
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            set_defaults(strategy.setdefault("rollingUpdate", {}), maxUnavailable="25%", maxSurge="25%")
        if (revision := annotations_of(obj).get(ROLLBACK_TO)) == "":
            del obj["metadata"]["annotations"][ROLLBACK_TO]
        elif revision:
            number_in_annotation(obj, ROLLBACK_TO)  # refuses one that is no number
        super().default(obj)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec = obj["spec"]
        yield from validate_counts(spec, SPEC, "replicas")
        yield from validate_selected_template(spec, self.template(old), self.features)
        yield from _validate_strategy(spec["strategy"], SPEC / "strategy")
        yield from validate_counts(spec, SPEC, "minReadySeconds", "revisionHistoryLimit")
        if ROLLBACK_TO in annotations_of(obj):
            yield from non_negative(number_in_annotation(obj, ROLLBACK_TO), SPEC / "rollback" / "version")
        yield from validate_counts(spec, SPEC, "progressDeadlineSeconds")
        if (deadline := spec["progressDeadlineSeconds"]) <= spec.get("minReadySeconds", 0):
            yield invalid(SPEC / "progressDeadlineSeconds", deadline, "must be greater than minReadySeconds")
        if old:
            yield from immutable(spec["selector"], old["spec"]["selector"], SELECTOR)

    def row_metadata(self, obj: Object) -> Object:
        return without_annotation(obj, ROLLBACK_TO)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        return [
            obj["metadata"]["name"],
            f"{status.get('readyReplicas', 0)}/{spec['replicas']}",
            status.get("updatedReplicas", 0),
            status.get("availableReplicas", 0),
            age(obj, now),
            *container_cells(spec["template"]),
            format_label_selector(spec["selector"]),
        ]


class DeploymentStatusStrategy(StatusStrategy):
    reset_fields = FieldSet.of("spec", "metadata.labels")
    gated_fields = {"DeploymentReplicaSetTerminatingReplicas": ("status.terminatingReplicas",)}

    def validate_status(self, obj: Object, old: Object) -> Errors:
        status, shares = obj["status"], ("updatedReplicas", "readyReplicas", "availableReplicas")
        counts = ("observedGeneration", "replicas", *shares, "unavailableReplicas", "terminatingReplicas")
        yield from validate_counts(status, STATUS, *counts, "collisionCount")
        yield from validate_shares(status, *shares)
        yield from validate_collision_count(status, old["status"])


@remembered
def _validate_strategy(strategy: Object, path: Path) -> Errors:
    if strategy["type"] == "RollingUpdate":
        yield from _validate_rolling_update(strategy["rollingUpdate"], path / "rollingUpdate")
    elif strategy["type"] != "Recreate":
        yield not_supported(path, go_struct("apps.v1.DeploymentStrategy", strategy), ("Recreate", "RollingUpdate"))
    elif "rollingUpdate" in strategy:
        yield forbidden(path / "rollingUpdate", "may not be specified when strategy `type` is 'Recreate'")


def _validate_rolling_update(rolling: Object, path: Path) -> Errors:
    unavailable, surge = rolling["maxUnavailable"], rolling["maxSurge"]
    yield from validate_amount(unavailable, path / "maxUnavailable")
    yield from validate_amount(surge, path / "maxSurge")
    if is_zero(unavailable) and is_zero(surge):
        yield invalid(path / "maxUnavailable", unavailable, "may not be 0 when `maxSurge` is 0")
    yield from validate_at_most_all(unavailable, path / "maxUnavailable")


ENDPOINTS = {"": DeploymentStrategy, "status": DeploymentStatusStrategy, "scale": Scale}
