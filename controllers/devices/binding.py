"""Binding conditions: what a driver must report of an allocated device, before its pod is bound."""

import math

from ...registry.gocompat.text import quote
from ...registry.gocompat.times import parse_time
from ...registry.meta.objects import Object, dig
from ...registry.versions.features import Features
from .claims import device_of, results_of

BINDING_SECONDS = 600


def has_conditions(claim: Object) -> bool:
    return any("bindingConditions" in result for result in results_of(claim))


def is_ready(claim: Object) -> bool:
    return all(_true_of(claim, each).keys() >= set(each.get("bindingConditions", ())) for each in results_of(claim))


def deadline_of(claim: Object) -> float:
    since = dig(claim, "status", "allocation", "allocationTimestamp")
    # The time is cut to the second.
    return parse_time(since) + 1 + BINDING_SECONDS if since and not is_ready(claim) else math.inf


def binding_fault(claim: Object, now: float, features: Features) -> str:
    name, is_new_wording = claim["metadata"]["name"], features.since("1.36")
    if failure := _failure(claim):
        subject = f"device binding failed: claim={name}," if is_new_wording else f"claim {name} binding failed:"
        return f"{subject} reason={failure['reason']}, message={quote(failure['message'])}"
    if now < deadline_of(claim):
        return ""
    return f"device binding timeout: claim={name}" if is_new_wording else f"claim {name} binding timeout"


def _failure(claim: Object) -> Object | None:
    for result in results_of(claim):
        reported = _true_of(claim, result)
        if failures := [reported[kind] for kind in result.get("bindingFailureConditions", ()) if kind in reported]:
            return failures[0]
        if not reported.keys() >= set(result.get("bindingConditions", ())):
            break
    return None


def _true_of(claim: Object, result: Object) -> dict[str, Object]:
    """The conditions that are true of its device, by type."""
    reports = (report for report in claim["status"].get("devices", ()) if device_of(report) == device_of(result))
    conditions = dig(next(reports, None), "conditions") or ()
    return {each["type"]: each for each in conditions if each["status"] == "True"}
