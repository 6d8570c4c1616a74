"""What controllers ask about pods."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..registry.gocompat.times import parse_time
from ..registry.helpers.containers import all_containers, is_sidecar
from ..registry.helpers.pod_conditions import has_finished, set_condition
from ..registry.meta.objects import Object, clone, labels_of
from ..registry.meta.selector_syntax import parse_label_selector
from ..registry.meta.selectors import Selector
from .runtime.conditions import true_condition
from .runtime.owners import is_leaving

MAX_COUNT = 2**31 - 1  # of pods, in any field


@dataclass(frozen=True)
class PodFilter:
    """The pods that a test means. What is left out matches any, and a name may have `*` and `?`."""

    namespace: str | None
    name: str | None
    labels: Selector

    @classmethod
    def parse(cls, namespace: str | None, name: str | None, labels: str) -> "PodFilter":
        """Raises ValueError, also if no labels could ever match."""
        selector = parse_label_selector(labels)
        if not selector.is_satisfiable():
            raise ValueError(f"labels={labels!r} can never match, since it contradicts itself")
        return cls(namespace, name, selector)

    def matches(self, obj: Object) -> bool:
        meta = obj["metadata"]
        return (
            self.namespace in (None, meta["namespace"])
            and (self.name is None or fnmatchcase(meta["name"], self.name))
            and self.labels.matches(labels_of(obj))
        )


def by_node(pod: Object) -> Iterable[Hashable]:
    return (pod["spec"].get("nodeName", ""),)


def is_active(pod: Object) -> bool:
    return not has_finished(pod) and not is_leaving(pod)


def is_held(pod: Object) -> bool:
    """Whether only its finalizers keep a deleted pod, so that deleting it again would do nothing."""
    return "finalizers" in pod["metadata"] and not pod["metadata"].get("deletionGracePeriodSeconds")


def available_from(pod: Object, min_ready_seconds: int) -> float:
    """When the pod will have been Ready for long enough. Never, if it is not Ready."""
    ready = true_condition(pod, "Ready")
    if ready and not min_ready_seconds:
        return 0
    since = ready and ready.get("lastTransitionTime")
    return parse_time(since) + min_ready_seconds if since else float("inf")


def disrupted(pod: Object, now: str, reason: str, message: str) -> Object:
    """Its status, with the condition that tells why it is about to be deleted."""
    marked = {"status": clone(pod["status"])}
    set_condition(marked, now, "DisruptionTarget", "True", reason=reason, message=message)
    status: Object = marked["status"]
    return status


def lasting_containers(pod: Object) -> list[Object]:
    """Those that run for as long as the pod does."""
    return [*pod["spec"]["containers"], *filter(is_sidecar, pod["spec"].get("initContainers", ()))]


def used_volumes(pod: Object) -> list[Object]:
    """A node ignores those that no container mounts."""
    containers = all_containers(pod["spec"])
    used = {
        use["name"] for each in containers for field in ("volumeMounts", "volumeDevices") for use in each.get(field, ())
    }
    return [volume for volume in pod["spec"].get("volumes", ()) if volume["name"] in used]


def container_statuses(pod: Object) -> list[Object]:
    return [*pod["status"].get("containerStatuses", ()), *pod["status"].get("initContainerStatuses", ())]


def portion(value: int | str, total: int, *, round_up: bool) -> int:
    """A number of pods, which is given as a count or as a percentage of the total."""
    if isinstance(value, int):
        return value
    hundredths = int(value.removesuffix("%")) * total
    return -(-hundredths // 100) if round_up else hundredths // 100
