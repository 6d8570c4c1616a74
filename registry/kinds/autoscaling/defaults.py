"""The defaults of an autoscaler in v2, which are those of v2beta2 too."""

from ...meta.objects import Object
from ...rest.strategy import set_defaults
from .annotations import drop_carried_fields
from .behavior import default_behavior

DEFAULT_CPU_UTILIZATION = 80


def default_autoscaler(hpa: Object) -> None:
    spec = hpa["spec"]
    set_defaults(spec, minReplicas=1)
    if not spec.get("metrics"):
        spec["metrics"] = [cpu_metric(DEFAULT_CPU_UTILIZATION)]
    if "behavior" in spec:
        default_behavior(spec["behavior"])
    drop_carried_fields(hpa)


def cpu_metric(utilization: int) -> Object:
    target = {"type": "Utilization", "averageUtilization": utilization}
    return {"type": "Resource", "resource": {"name": "cpu", "target": target}}
