"""What a Job's status may say, and how it may change.

The real server checks most of these rules only when their fields change. A stored status has passed them all, so
that matters only where the spec can change under it: `completions` and `suspend`.
"""

from ...meta.field import OMITTED, Errors, FieldError, duplicate, invalid, required
from ...meta.objects import Object
from ...meta.rules import IMMUTABLE
from ...rest.strategy import StatusStrategy
from ...schema.go_structs import go_struct
from ...versions.features import Features
from ..apps.counts import STATUS, validate_counts
from .indexes import count_indexes, first_overlap
from .job_spec import is_indexed

COMPLETE, FAILED, FAILURE_TARGET, CRITERIA_MET = "Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"

_FINISHED = {COMPLETE, FAILED}
_UNCOUNTED = "uncountedTerminatedPods"


class JobStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        spec, status, before = obj["spec"], obj["status"], old["status"]
        held, held_before = conditions_with(status, "True"), conditions_with(before, "True")
        changed = {name for name in status.keys() | before.keys() if status.get(name) != before.get(name)}
        changed |= held ^ held_before
        yield from validate_counts(status, STATUS, "active", "succeeded", "failed", "ready", "terminating")
        yield from _validate_uncounted(status.get(_UNCOUNTED, {}))
        yield from _validate_outcome(status, held)
        if held & _FINISHED:
            yield from _validate_finished(spec, status, changed)
        yield from _validate_indexes(spec, status, changed)
        if held & _FINISHED and status.get("terminating", 0) > 0:
            yield invalid(STATUS / "terminating", status["terminating"], "terminating>0 is invalid for finished job")
        if status.get("ready", -(2**31)) > status.get("active", 0):
            yield invalid(STATUS / "ready", status["ready"], "cannot set more ready pods than active")
        yield from _validate_criteria(spec, held)
        yield from _validate_progress(spec, status, before, self.features)


def conditions_with(status: Object, value: str) -> set[str]:
    return {condition["type"] for condition in status.get("conditions") or () if condition["status"] == value}


def _cannot(what: str) -> FieldError:
    return invalid(STATUS / "conditions", OMITTED, f"cannot {what}")


def _validate_uncounted(uncounted: Object) -> Errors:
    seen = set()
    for outcome in ("succeeded", "failed"):
        path = STATUS / _UNCOUNTED / outcome
        for index, uid in enumerate(uncounted.get(outcome, ())):
            if not uid:
                yield invalid(path[index], "", "must not be empty")
            elif uid in seen:
                yield duplicate(path[index], uid)
            seen.add(uid)


def _validate_outcome(status: Object, held: set[str]) -> Errors:
    start, end, path = status.get("startTime"), status.get("completionTime"), STATUS / "completionTime"
    for rival in (FAILED, FAILURE_TARGET):
        if {COMPLETE, rival} <= held:
            yield _cannot(f"set Complete=True and {rival}=true conditions")
    if end and COMPLETE not in held:
        yield invalid(path, end, "cannot set completionTime when there is no Complete=True condition")
    if not end and COMPLETE in held:
        yield required(path, "completionTime is required for Complete jobs")
    if start and end and end < start:
        yield invalid(path, end, "must be equal to or after `startTime`")
    for outcome, herald in ((FAILED, FAILURE_TARGET), (COMPLETE, CRITERIA_MET)):
        if outcome in held and herald not in held:
            yield _cannot(f"set {outcome}=True condition without the {herald}=true condition")


def _validate_finished(spec: Object, status: Object, changed: set[str]) -> Errors:
    if status.get("active", 0) > 0:
        yield invalid(STATUS / "active", status["active"], "active>0 is invalid for finished job")
    nothing_to_start = spec["suspend"] and spec.get("completions") == 0
    if not status.get("startTime") and not nothing_to_start and changed & {"startTime", *_FINISHED}:
        yield required(STATUS / "startTime", "startTime is required for finished job")
    if status.get(_UNCOUNTED):
        uncounted = go_struct("batch.v1.UncountedTerminatedPods", status[_UNCOUNTED])
        yield invalid(STATUS / _UNCOUNTED, uncounted, "must be empty for finished job")


def _validate_indexes(spec: Object, status: Object, changed: set[str]) -> Errors:
    completed, failed = status.get("completedIndexes", ""), status.get("failedIndexes")
    completions, per_index = spec.get("completions"), "backoffLimitPerIndex" in spec
    for name in ("completedIndexes", "failedIndexes") if per_index else ("completedIndexes",):
        try:
            if name in changed and completions is not None:
                count_indexes(status.get(name, ""), completions)
        except ValueError as error:
            yield invalid(STATUS / name, status[name], f"error parsing {name}: {error}")
    if completed and not is_indexed(spec):
        why = "cannot set non-empty completedIndexes when non-indexed completion mode"
        yield invalid(STATUS / "completedIndexes", completed, why)
    path = STATUS / "failedIndexes"
    if failed is not None and not per_index:
        yield invalid(path, failed, "cannot set non-null failedIndexes when backoffLimitPerIndex is null")
    if failed and (index := first_overlap(completed, failed, completions or 0)) is not None:
        yield invalid(path, failed, f"failedIndexes and completedIndexes overlap at index: {index}")


def _validate_criteria(spec: Object, held: set[str]) -> Errors:
    for rival in (FAILED, FAILURE_TARGET):
        if {CRITERIA_MET, rival} <= held:
            yield _cannot(f"set SuccessCriteriaMet=True and {rival}=true conditions")
    if "successPolicy" in spec and COMPLETE in held and CRITERIA_MET not in held:
        yield _cannot("set Complete=True for Job with SuccessPolicy unless SuccessCriteriaMet=True")


def _validate_progress(spec: Object, status: Object, before: Object, features: Features) -> Errors:
    lost = conditions_with(before, "True") - conditions_with(status, "True")
    for terminal in (FAILED, COMPLETE, FAILURE_TARGET):
        if terminal in lost:
            yield _cannot(f"disable the terminal {terminal}=True condition")
    can_shrink = is_indexed(spec) and spec["completions"] == spec["parallelism"]
    for name in ("failed",) if can_shrink else ("failed", "succeeded"):
        if status.get(name, 0) < before.get(name, 0):
            yield invalid(STATUS / name, status.get(name, 0), f"cannot decrease the {name} counter")
    if (end := status.get("completionTime")) and end != before.get("completionTime", end):
        yield invalid(STATUS / "completionTime", end, "field is immutable")
    resuming = "Suspended" in lost & conditions_with(status, "False")
    if "startTime" in before and status.get("startTime") != before["startTime"] and not (spec["suspend"] or resuming):
        if features.since("1.36"):
            yield invalid(STATUS / "startTime", status.get("startTime"), f"{IMMUTABLE} for unsuspended job once set")
        else:
            yield required(STATUS / "startTime", "startTime cannot be removed for unsuspended job")
    if CRITERIA_MET in lost:
        yield _cannot("disable the SuccessCriteriaMet=True condition")
