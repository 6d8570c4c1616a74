"""A change of a running pod's resources: it takes effect if the node has room, and waits if not."""

from ...registry.gocompat.text import dump_json
from ...registry.meta.objects import Object, dig
from .admission import Admission
from .container import Container
from .pod_context import Note
from .pod_worker import PodWorker


def resize(worker: PodWorker, admission: Admission) -> None:
    changed = [container for container in worker.by_name.values() if container.record.resources != _wanted(container)]
    rejection = admission.resize(worker.context.pod, worker.context.node) if changed else None
    worker.resize_condition = rejection and {"status": "True", **rejection._asdict()}
    if rejection:
        worker.context.host.held_back["Node", worker.context.pod["spec"]["nodeName"]].add(worker.context.wake)
    elif changed:
        for container in changed:
            if _needs_restart(container):
                container.replace("resize requires restart")
            container.record.allocate(_wanted(container))
        worker.context.notes.append(Note(False, "ResizeCompleted", f"Pod resize completed: {_summary(worker)}"))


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
