"""A change of a running pod's resources: it takes effect if the node has room, and waits if not."""

from ...registry.gocompat.text import dump_json
from ...registry.meta.objects import Object, dig
from .admission import Admission
from .container import Container
from .pod_context import Note
from .pod_worker import PodWorker

RESIZE_PENDING, RESIZE_IN_PROGRESS = "PodResizePending", "PodResizeInProgress"


def grant_resize(worker: PodWorker, admission: Admission) -> bool:
    """Whether one is now in progress: the node has set the room aside, and the containers have yet to get it."""
    changed = _changed(worker)
    worker.resize_conditions = {}
    if not changed and worker.resources == worker.context.pod["spec"].get("resources"):
        return False
    if rejection := admission.resize(worker.context.pod, worker.context.node):
        worker.resize_conditions = {RESIZE_PENDING: {"status": "True", **rejection._asdict()}}
        worker.context.host.held_back["Node", worker.context.pod["spec"]["nodeName"]].add(worker.context.wake)
        return False
    worker.resize_conditions = {RESIZE_IN_PROGRESS: {"status": "True"}}
    for container in changed:
        if "containerID" in container.record.status:
            container.record.update(allocatedResources=_wanted(container).get("requests"))
    return True


def complete_resize(worker: PodWorker) -> None:
    for container in _changed(worker):
        if _needs_restart(container):
            container.replace("resize requires restart")
        container.record.allocate(_wanted(container))
    worker.resources, worker.resize_conditions = worker.context.pod["spec"].get("resources"), {}
    worker.context.notes.append(Note(False, "ResizeCompleted", f"Pod resize completed: {_summary(worker)}"))


def _changed(worker: PodWorker) -> list[Container]:
    return [container for container in worker.by_name.values() if container.record.resources != _wanted(container)]


def _wanted(container: Container) -> Object:
    resources: Object = container.spec.get("resources", {})
    return resources


def _needs_restart(container: Container) -> bool:
    return any(
        dig(container.record.resources, side, policy["resourceName"])
        != dig(_wanted(container), side, policy["resourceName"])
        for policy in container.spec.get("resizePolicy", ())
        for side in ("requests", "limits")
        if policy["restartPolicy"] == "RestartContainer"
    )


def _summary(worker: PodWorker) -> str:
    lists = {"initContainers": worker.init, "containers": worker.regular}
    summary = {
        field: [{"name": container.record.name, "resources": _wanted(container)} for container in containers]
        for field, containers in lists.items()
        if containers
    }
    return dump_json(summary).decode()
