"""What a pod uses."""

from collections.abc import Iterator

from ...gocompat.times import parse_time
from ...meta.objects import Object, dig
from ...versions.features import Features
from ..device_classes import IMPLICIT
from ..pod_conditions import has_finished
from ..pod_resources import Amounts, is_pod_level_resource, pod_limits, pod_requests, qos_class
from ..resource_names import is_extended_resource, is_native
from .evaluator import ONE, Evaluator, selects

_COMPUTE = ("cpu", "memory", "ephemeral-storage")
_NAMES = {"pods", "count/pods", *(side + name for side in ("", "requests.", "limits.") for name in _COMPUTE)}


class PodEvaluator(Evaluator):
    reads_objects = True

    def __init__(self, features: Features) -> None:
        super().__init__("pods")
        self._counts_classes = features.since("1.35")

    def _is_class(self, resource: str) -> bool:
        return self._counts_classes and resource.startswith(IMPLICIT)

    def tracks(self, name: str) -> bool:
        resource = name.removeprefix("requests.")
        is_extended = resource != name and (not is_native(resource) or self._is_class(resource))
        return name in _NAMES or is_extended or name.startswith(("hugepages-", "requests.hugepages-"))

    def charges(self, subresource: str, obj: Object, old: Object | None) -> bool:
        if subresource:
            return subresource == "resize"
        return old is None or _has_deadline(obj) != _has_deadline(old)

    def usage(self, obj: Object, now: float) -> Amounts:
        if has_finished(obj) or now > stops_counting(obj):
            return self.count
        usage = self.count | {"pods": ONE}
        for name, amount in pod_requests(obj, use_status=True).items():
            if name in _COMPUTE or name.startswith("hugepages-"):
                usage[name] = usage[f"requests.{name}"] = amount
            elif is_extended_resource(name) or self._is_class(name):
                usage[f"requests.{name}"] = amount
        limits = pod_limits(obj, use_status=True)
        return usage | {f"limits.{name}": limits[name] for name in _COMPUTE if name in limits}

    def unspecified(self, obj: Object, names: list[str]) -> str:
        spec = obj["spec"]
        if any(is_pod_level_resource(name) for side in ("requests", "limits") for name in _stated(spec, side)):
            return ""
        containers, faults = (*spec["containers"], *(spec.get("initContainers") or ())), []
        for name in names:
            side, _, resource = name.rpartition(".")
            lacking = sorted(
                found["name"] for found in containers if resource not in _stated(found, side or "requests")
            )
            if lacking and name in _NAMES and resource in ("cpu", "memory"):
                faults.append(f"{name} for: {','.join(lacking)}")
        return "; ".join(faults)

    def in_scope(self, obj: Object, scope: Object) -> bool:
        name: str = scope["scopeName"]
        match name:
            case "Terminating" | "NotTerminating":
                return _has_deadline(obj) == (name == "Terminating")
            case "BestEffort" | "NotBestEffort":
                quality: str = obj["status"].get("qosClass") or qos_class(obj)
                return (quality == "BestEffort") == (name == "BestEffort")
            case "PriorityClass":
                return selects(scope, [obj["spec"].get("priorityClassName")])
            case "CrossNamespacePodAffinity":
                return any(term.get("namespaces") or "namespaceSelector" in term for term in _affinity_terms(obj))
        return False


def stops_counting(pod: Object) -> float:
    """When a deleted pod that will not go, as on a lost node, gives its share back."""
    meta = pod["metadata"]
    if "deletionTimestamp" not in meta:
        return float("inf")
    grace: int = meta.get("deletionGracePeriodSeconds", 0)
    return parse_time(meta["deletionTimestamp"]) + grace


def _stated(holder: Object, side: str) -> Object:
    return dig(holder, "resources", side) or {}


def _has_deadline(pod: Object) -> bool:
    return pod["spec"].get("activeDeadlineSeconds") is not None


def _affinity_terms(pod: Object) -> Iterator[Object]:
    for kind in ("podAffinity", "podAntiAffinity"):
        rules = dig(pod, "spec", "affinity", kind) or {}
        yield from rules.get("requiredDuringSchedulingIgnoredDuringExecution") or ()
        for weighted in rules.get("preferredDuringSchedulingIgnoredDuringExecution") or ():
            yield weighted["podAffinityTerm"]
