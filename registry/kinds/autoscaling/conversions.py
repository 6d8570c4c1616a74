"""The older versions of an autoscaler, each as a view of v2."""

from ...meta.objects import Object, dig
from ...rest.strategy import set_defaults
from ...schema.scheme import Conversion
from .annotations import BEHAVIOR, CONDITIONS, CURRENT_METRICS, METRICS, drop_carried_fields
from .defaults import DEFAULT_CPU_UTILIZATION, cpu_metric, default_autoscaler
from .flat_metrics import CURRENT, TARGETS, flattened, nested


class V2Beta2(Conversion):
    """The same fields as v2."""

    def default(self, obj: Object) -> None:
        default_autoscaler(obj)


class V2Beta1(Conversion):
    """Flat metrics, and the behavior in an annotation."""

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        set_defaults(spec, minReplicas=1)
        if not spec.get("metrics"):
            cpu = {"name": "cpu", "targetAverageUtilization": DEFAULT_CPU_UTILIZATION}
            spec["metrics"] = [{"type": "Resource", "resource": cpu}]

    def to_stored(self, obj: Object) -> Object:
        spec, status = obj["spec"], obj["status"]
        for source in (metric.get("object", {}) for metric in spec.get("metrics", ())):
            if "averageValue" in source and source["targetValue"] == "0":
                del source["targetValue"]  # this version must show one, but zero is no valid target
        spec["metrics"] = nested(spec.get("metrics"), TARGETS)
        spec["behavior"] = BEHAVIOR.read(obj) or None
        status["currentMetrics"] = nested(status["currentMetrics"], CURRENT)
        drop_carried_fields(obj)
        return obj

    def from_stored(self, obj: Object) -> Object:
        spec, status = obj["spec"], obj["status"]
        spec["metrics"] = flattened(spec.get("metrics"), TARGETS)
        status["currentMetrics"] = flattened(status["currentMetrics"], CURRENT)
        BEHAVIOR.write(obj, spec.get("behavior"))
        return obj


class V1(Conversion):
    """Only the utilization of CPU has fields; all else is in annotations."""

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], minReplicas=1)

    def to_stored(self, obj: Object) -> Object:
        spec, status = obj["spec"], obj["status"]
        spec["metrics"] = nested(METRICS.read(obj), TARGETS)
        if "targetCPUUtilizationPercentage" in spec or not spec["metrics"]:
            spec["metrics"].append(cpu_metric(spec.get("targetCPUUtilizationPercentage", DEFAULT_CPU_UTILIZATION)))
        spec["behavior"] = BEHAVIOR.read(obj) or None
        if (current := CURRENT_METRICS.read(obj)) is not None:
            status["currentMetrics"] = nested(current, CURRENT)
        elif (used := status.get("currentCPUUtilizationPercentage")) is not None:
            cpu = {"name": "cpu", "current": {"averageUtilization": used}}
            status["currentMetrics"] = [{"type": "Resource", "resource": cpu}]
        status["conditions"] = CONDITIONS.read(obj)
        drop_carried_fields(obj)
        return obj

    def from_stored(self, obj: Object) -> Object:
        spec, status = obj["spec"], obj["status"]
        metrics, current = spec.get("metrics", []), status["currentMetrics"] or []
        spec["targetCPUUtilizationPercentage"] = _first_cpu_utilization(metrics, "target")
        status["currentCPUUtilizationPercentage"] = _first_cpu_utilization(current[::-1], "current")
        others = [metric for metric in metrics if _first_cpu_utilization([metric], "target") is None]
        METRICS.write(obj, flattened(others, TARGETS))
        CURRENT_METRICS.write(obj, flattened(current, CURRENT))
        CONDITIONS.write(obj, status.get("conditions"))
        BEHAVIOR.write(obj, spec.get("behavior"))
        return obj


def _first_cpu_utilization(metrics: list[Object], side: str) -> int | None:
    of_cpu = (metric for metric in metrics if metric["type"] == "Resource" and dig(metric, "resource", "name") == "cpu")
    values = (metric["resource"][side].get("averageUtilization") for metric in of_cpu)
    return next((value for value in values if value is not None), None)


CONVERSIONS = {"autoscaling/v1": V1(), "autoscaling/v2beta1": V2Beta1(), "autoscaling/v2beta2": V2Beta2()}
