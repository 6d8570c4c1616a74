"""A pod's status, from its worker."""

from ...registry.helpers.declared_features import POD_RESIZE, may_restart_all
from ...registry.helpers.pod_resources import pod_limits, pod_requests
from ...registry.meta.objects import Object, condition_of
from .container import Container
from .pod_worker import DEADLINE_EXCEEDED, STATUS_FIELDS, PodWorker
from .resize import RESIZE_IN_PROGRESS, RESIZE_PENDING

_RESIZE_CONDITIONS = (RESIZE_PENDING, RESIZE_IN_PROGRESS)


def pod_status(worker: PodWorker) -> Object:
    pod, phase = worker.context.pod, worker.phase
    status: Object = pod["status"] | worker.context.address_fields | _container_statuses(worker)
    if phase != status.get("phase"):
        status |= DEADLINE_EXCEEDED if worker.is_overdue and phase == "Failed" else {"reason": "", "message": ""}
    if worker.context.host.features.on(POD_RESIZE):
        status |= _pod_level_resources(worker)
    return status | {
        "phase": phase,
        "observedGeneration": pod["metadata"].get("generation"),
        "conditions": _merged(pod, _conditions(worker, phase), worker.context.host.cluster.clock.timestamp()),
        "startTime": worker.start_time,
    }


def _container_statuses(worker: PodWorker) -> Object:
    """Init containers are in their order, and the others by name."""
    lists: Object = {field: [] for field in STATUS_FIELDS.values()}
    others = sorted((name for name, container in worker.by_name.items() if container.field != "initContainers"))
    for container in (*worker.init, *map(worker.by_name.__getitem__, others)):
        lists[STATUS_FIELDS[container.field]].append(container.status())
    return {field: reports or None for field, reports in lists.items()}  # as stored, so that it is shaped only once


def _pod_level_resources(worker: PodWorker) -> Object:
    """Of what the node has granted, which a resize that waits has not changed."""
    spec = worker.context.pod["spec"] | {"resources": worker.resources or {}}
    for field, containers in (("initContainers", worker.init), ("containers", worker.regular)):
        spec[field] = [each.spec | {"resources": each.record.resources} for each in containers]
    requests, limits = (
        {name: str(amount) for name, amount in total({"spec": spec}).items()} for total in (pod_requests, pod_limits)
    )
    return {"allocatedResources": requests, "resources": {"requests": requests, "limits": limits}}


def _merged(pod: Object, own: dict[str, Object], now: str) -> list[Object]:
    """Others' conditions come first, as on a node."""
    reported = {condition["type"]: condition for condition in pod["status"].get("conditions", ())}
    conditions = [found for kind, found in reported.items() if kind not in own and kind not in _RESIZE_CONDITIONS]
    generation = pod["metadata"].get("generation")
    for kind, verdict in own.items():
        old = reported.get(kind)
        since = old and old["status"] == verdict["status"] and old.get("lastTransitionTime")
        conditions.append(
            {"type": kind, "observedGeneration": generation, "lastTransitionTime": since or now, **verdict}
        )
    return conditions


def _conditions(worker: PodWorker, phase: str) -> dict[str, Object]:
    serving = [container for container in worker.by_name.values() if container.role in ("sidecar", "regular")]
    unready = [container for container in serving if not container.record.status["ready"]]
    initialized = _unless(worker.unfinished_init, "ContainersNotInitialized", "incomplete")
    containers_ready = _unless(unready, "ContainersNotReady", "unready")
    if phase == "Succeeded":
        initialized["reason"], containers_ready = "PodCompleted", {"status": "False", "reason": "PodCompleted"}
    elif phase == "Failed":
        containers_ready = {"status": "False", "reason": "PodFailed"}
    return ({} if worker.has_finished else worker.resize_conditions) | {
        "PodReadyToStartContainers": {"status": str(worker.has_volumes and not worker.has_finished)},
        "Initialized": initialized,
        "Ready": _gates(worker.context.pod) if containers_ready["status"] == "True" else containers_ready,
        "ContainersReady": containers_ready,
        "PodScheduled": {"status": "True"},
        **(
            {"AllContainersRestarting": _restarting(worker, phase)}
            if may_restart_all(worker.context.pod["spec"])
            else {}
        ),
    }


def _restarting(worker: PodWorker, phase: str) -> Object:
    if worker.is_restarting:
        why = "container exited with restart policy rule"
        return {"status": "True", "reason": "RestartAllContainersStarted", "message": why}
    return {"status": "False", "reason": {"Succeeded": "PodCompleted", "Failed": "PodFailed"}.get(phase, "")}


def _gates(pod: Object) -> Object:
    closed = []
    for gate in pod["spec"].get("readinessGates", ()):
        subject = f'pod readiness gate "{gate["conditionType"]}"'
        if (found := condition_of(pod, gate["conditionType"])) is None:
            closed.append(f"corresponding condition of {subject} does not exist.")
        elif found["status"] != "True":
            closed.append(f'the status of {subject} is not "True", but {found["status"]}')
    if closed:
        return {"status": "False", "reason": "ReadinessGatesNotReady", "message": ", ".join(closed)}
    return {"status": "True"}


def _unless(lagging: list[Container], reason: str, adjective: str) -> Object:
    if not lagging:
        return {"status": "True"}
    names = " ".join(container.record.name for container in lagging)
    return {"status": "False", "reason": reason, "message": f"containers with {adjective} status: [{names}]"}
