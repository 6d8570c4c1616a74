"""What may change in a Job's pod template: while it is suspended, a queue may still place and size its pods."""

from ...meta.field import Errors, invalid
from ...meta.objects import Object, dig, same
from ...meta.rules import IMMUTABLE
from ...schema.go_structs import go_struct
from ...schema.table import table_of
from ...versions.features import Features
from ..apps.workload import TEMPLATE
from .job_status import conditions_with

_PLACEMENT = ("nodeSelector", "tolerations", "schedulingGates", "affinity")


def validate_template_change(template: Object, old: Object, features: Features) -> Errors:
    """`old` is the whole Job."""
    templates, is_at_rest = [template, old["spec"]["template"]], _is_at_rest(old, features)
    table = table_of(features.version)
    is_unstarted = old["spec"]["suspend"] and "startTime" not in old["status"]
    if is_at_rest if features.on("MutableSchedulingDirectivesForSuspendedJobs") else is_unstarted:
        templates = [*map(_without_placement, templates)]
    if is_at_rest and features.on("MutablePodResourcesForSuspendedJobs"):
        if not same(*(_without_resources(each["spec"]) for each in templates)):
            yield invalid(TEMPLATE / "spec", go_struct("core.v1.PodSpec", template["spec"], table), IMMUTABLE)
    elif not same(*templates):
        yield invalid(TEMPLATE, go_struct("core.v1.PodTemplateSpec", template, table), IMMUTABLE)


def _is_at_rest(job: Object, features: Features) -> bool:
    status = job["status"]
    has_stopped = "Suspended" in conditions_with(status, "True") or (
        features.since("1.36") and "startTime" not in status
    )
    return bool(job["spec"]["suspend"]) and has_stopped and not status.get("active")


def _without_placement(template: Object) -> Object:
    meta = {name: value for name, value in template["metadata"].items() if name not in ("labels", "annotations")}
    pod = {name: value for name, value in template["spec"].items() if name not in _PLACEMENT}
    among_pods = {name: dig(template, "spec", "affinity", name) for name in ("podAffinity", "podAntiAffinity")}
    return {"metadata": meta, "spec": pod | among_pods}


def _without_resources(pod: Object) -> Object:
    lists = ("containers", "initContainers")
    return pod | {field: [each | {"resources": {}} for each in pod.get(field) or ()] for field in lists}
