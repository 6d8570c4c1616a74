"""ReplicaSet."""

from typing import Any

from ...meta.field import Errors
from ...meta.objects import Object
from ...meta.rules import immutable
from ...meta.selectors import format_label_selector
from ...rest.printers import AGE, NAME, Column, age
from ...rest.scale import Scale
from ...rest.strategy import StatusStrategy, set_defaults
from ...versions.features import Features
from ..podspec.template import validate_template
from .counts import STATUS, validate_counts, validate_shares
from .workload import (
    SELECTOR,
    SPEC,
    TEMPLATE,
    WIDE_COLUMNS,
    WorkloadStrategy,
    container_cells,
    invalid_selector,
    labels_mismatch,
    selects,
    validate_runs_forever,
    validate_selector,
)


class ReplicaSetStrategy(WorkloadStrategy):
    columns = (NAME, *(Column(name, "integer") for name in ("Desired", "Current", "Ready")), AGE, *WIDE_COLUMNS)

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], replicas=1)
        super().default(obj)

    def validate_spec(self, obj: Object, old: Object | None) -> Errors:
        spec = obj["spec"]
        yield from validate_counts(spec, SPEC, "replicas", "minReadySeconds")
        yield from validate_selected_template(spec, self.template(old), self.features)
        if old:
            yield from immutable(spec["selector"], old["spec"]["selector"], SELECTOR)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        counts = [spec["replicas"], status["replicas"], status.get("readyReplicas", 0)]
        containers = container_cells(spec.get("template"))
        return [obj["metadata"]["name"], *counts, age(obj, now), *containers, self.selector_cell(spec)]

    def selector_cell(self, spec: Object) -> str:
        return format_label_selector(spec["selector"])


class ReplicaSetStatusStrategy(StatusStrategy):
    gated_fields = {"DeploymentReplicaSetTerminatingReplicas": ("status.terminatingReplicas",)}

    def validate_status(self, obj: Object, old: Object) -> Errors:
        shares = ("fullyLabeledReplicas", "readyReplicas", "availableReplicas")
        yield from validate_counts(
            obj["status"], STATUS, "replicas", *shares, "observedGeneration", "terminatingReplicas"
        )
        yield from validate_shares(obj["status"], *shares)


def validate_selected_template(spec: Object, old_template: Object | None, features: Features) -> Errors:
    """Deployments and ReplicaSets share these rules, and each is named in the other's messages."""
    selector, template = spec["selector"], spec["template"]
    yield from validate_selector(selector, "deployment")
    selected = selects(selector, template)
    if selected is None:
        yield invalid_selector(selector, "invalid label selector")
        return
    if not selected:
        yield from labels_mismatch(template)
    yield from validate_template(template, TEMPLATE, old_template, features)
    yield from validate_runs_forever(template, "ReplicaSet")


ENDPOINTS = {"": ReplicaSetStrategy, "status": ReplicaSetStatusStrategy, "scale": Scale}
