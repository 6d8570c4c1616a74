"""The pods that a Job makes, and those that it no longer needs."""

from ....registry.meta.objects import Object
from ..pod_owner import add_to, pod_from
from ..ranking import least_advanced_first
from .indexes import INDEX, noted_number
from .tally import FAILURE_COUNT, FINALIZER, IGNORED_COUNT, Tally

_INDEX_VARIABLE = {
    "name": "JOB_COMPLETION_INDEX",
    "valueFrom": {"fieldRef": {"fieldPath": f"metadata.labels['{INDEX}']"}},
}
_MAX_PREFIX = 58


def new_pod(job: Object) -> Object:
    pod = pod_from(job)
    pod["metadata"]["finalizers"] = list(dict.fromkeys([*(pod["metadata"]["finalizers"] or ()), FINALIZER]))
    return pod


def new_indexed_pod(tally: Tally, index: int, replaced: Object | None) -> Object:
    pod, name, suffix = new_pod(tally.job), tally.job["metadata"]["name"], f"-{index}-"
    meta, spec = pod["metadata"], pod["spec"]
    meta["generateName"] = name[: _MAX_PREFIX - len(suffix)] + suffix
    add_to(meta, "labels", {INDEX: str(index)})
    add_to(meta, "annotations", {INDEX: str(index)} | (_failure_counts(tally, replaced) if tally.per_index else {}))
    spec["hostname"] = f"{name}-{index}"
    for field in ("initContainers", "containers"):
        spec[field] = [_told_its_index(container) for container in spec.get(field, ())]
    return pod


def _failure_counts(tally: Tally, replaced: Object | None) -> dict[str, str]:
    counts = {FAILURE_COUNT: 0, IGNORED_COUNT: 0}
    if replaced:
        counts = {name: noted_number(replaced, name) or 0 for name in counts}
        counts[FAILURE_COUNT if tally.counts_against(replaced) else IGNORED_COUNT] += 1
    return {name: str(count) for name, count in counts.items() if count or name == FAILURE_COUNT}


def _told_its_index(container: Object) -> Object:
    variables = container.get("env", [])
    is_set = any(variable["name"] == _INDEX_VARIABLE["name"] for variable in variables)
    return container if is_set else container | {"env": [*variables, _INDEX_VARIABLE]}


def surplus(tally: Tally, wanted: int) -> list[Object]:
    """Those beyond the wanted number. First, those without an index of their own."""
    if not tally.indexed and len(tally.active) <= wanted:
        return []
    ranked = least_advanced_first(tally.active)
    holders = {tally.index(pod): pod for pod in ranked} if tally.indexed else {}
    holders.pop(-1, None)
    useless = [pod for pod in ranked if tally.indexed and holders.get(tally.index(pod)) is not pod]
    useful = [pod for pod in ranked if not tally.indexed or holders.get(tally.index(pod)) is pod]
    return useless + useful[: max(len(useful) - wanted, 0)]
