"""The conditions of a pod."""

from ..meta.objects import Object, condition_of


def set_condition(pod: Object, now: str, kind: str, status: str, **details: str | int) -> None:
    """Add or replace a condition. Its transition time moves only if its status does."""
    found = condition_of(pod, kind)
    since = found["lastTransitionTime"] if found and found["status"] == status else now
    condition = {"type": kind, "status": status, "lastProbeTime": None, "lastTransitionTime": since, **details}
    conditions = pod["status"].setdefault("conditions", [])
    if found:
        conditions[conditions.index(found)] = condition
    else:
        conditions.append(condition)


def holds(pod: Object, kind: str) -> bool:
    return (condition_of(pod, kind) or {}).get("status") == "True"


def is_ready(pod: Object) -> bool:
    return holds(pod, "Ready")


def has_finished(pod: Object) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")
