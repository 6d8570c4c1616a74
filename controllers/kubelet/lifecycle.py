"""A pod's next status, from its last one and the outcome that it is to have."""

from ...registry.gocompat.times import format_time
from ...registry.helpers.containers import is_sidecar
from ...registry.meta.objects import Object, condition_of, controller_of
from ..runtime.conditions import with_condition
from .containers import COMPLETED, ERROR, OUT_OF_MEMORY, TERMINATED, Container, Note
from .needs import Lack

_STATUS_FIELDS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
_EXITS = {"Succeeded": COMPLETED, "Failed": ERROR, "CrashLoopBackOff": ERROR, "OOMKilled": OUT_OF_MEMORY}


class Lifecycle:
    """Call one of `hold`, `run` and `stop`, and then `status`."""

    def __init__(self, pod: Object, now: float) -> None:
        self._pod, self._spec, self._now = pod, pod["spec"], now
        self._status = dict(pod["status"])
        self._lists = {field: self._containers(field) for field in _STATUS_FIELDS}
        self._init, self._main, self._ephemeral = self._lists.values()
        self._sidecars = [container for container in self._init if is_sidecar(container.spec)]
        self._all = [*self._init, *self._main, *self._ephemeral]
        self._notes: list[Note] = []
        self.has_sandbox = True

    def _containers(self, field: str) -> list[Container]:
        reported = {status["name"]: status for status in self._status.get(_STATUS_FIELDS[field], ())}
        specs = self._spec.get(field, ())
        return [Container(self._pod, field, spec, reported.get(spec["name"]), self._now) for spec in specs]

    @property
    def has_started(self) -> bool:
        return any(container.has_started for container in self._all)

    @property
    def notes(self) -> list[Note]:
        return self._notes + [note for container in self._all for note in container.notes]

    @property
    def due(self) -> float | None:
        return min((container.due for container in self._main if container.due), default=None)

    def hold(self, lack: Lack) -> None:
        for container in (*self._init, *self._main):
            if lack.volume or (self._init and container is not self._init[0]):
                container.wait("PodInitializing" if self._init else "ContainerCreating")
            else:
                container.fail_to_configure(lack.message)
        if lack.volume:
            self.has_sandbox = False
            message = f'MountVolume.SetUp failed for volume "{lack.volume}" : {lack.message}'
            self._notes.append(Note(True, "FailedMount", message))

    def refuse(self, why: str) -> None:
        for container in (*self._init, *self._main):
            container.fail_to_configure(why)

    def run(self, outcome: str) -> None:
        for container in self._init:
            if container in self._sidecars:
                container.run(ready=True)
            else:
                container.finish(COMPLETED)
                container.status["ready"] = True
        ends = outcome in _EXITS and not self._restarts_after(outcome)
        for container in self._main:
            if outcome == "ImagePullBackOff":
                container.fail_to_pull()
            elif ends:
                container.finish(_EXITS[outcome])
            elif outcome in _EXITS:
                container.crash(_EXITS[outcome])
            else:
                container.run(ready=outcome == "Running")
        for container in self._ephemeral:
            container.run(ready=False)
        if ends:
            self.stop()
        elif any(container.has_started for container in self._main):
            self._status["phase"] = "Running"

    def _restarts_after(self, outcome: str) -> bool:
        policy = self._spec["restartPolicy"]
        if outcome in ("CrashLoopBackOff", "OOMKilled"):
            return bool(policy != "Never")
        # A replica that ended as soon as it started would be replaced without end. On a node it is restarted.
        is_replica = policy == "Always" and controller_of(self._pod) is not None
        return is_replica and not all(container.is_running for container in self._main)

    def stop(self, reason: str = "", message: str = "") -> None:
        """A server ends well when it is told to. A task that is cut short has failed."""
        for container in self._all:
            is_task = container in self._main and self._spec["restartPolicy"] != "Always"
            container.kill(TERMINATED if is_task else COMPLETED)
        succeeded = not reason and all(container.exit_code == 0 for container in self._main)
        self._status |= {"phase": "Succeeded" if succeeded else "Failed", "reason": reason, "message": message}
        self.has_sandbox = False
        if reason:
            self._notes.append(Note(False, reason, message))

    def status(self) -> Object:
        status, now, generation = self._status, format_time(self._now), self._pod["metadata"].get("generation")
        for field, containers in self._lists.items():
            status[_STATUS_FIELDS[field]] = [container.status for container in containers if container.status["state"]]
        own = self._conditions()
        reported = {condition["type"]: condition for condition in status.get("conditions", ())}
        # Others' conditions come first, as on a node.
        conditions = [condition for kind, condition in reported.items() if kind not in own]
        for kind, verdict in own.items():
            condition = {"type": kind, "observedGeneration": generation, "lastTransitionTime": now, **verdict}
            conditions += with_condition([reported[kind]] if kind in reported else [], condition)
        return status | {
            "observedGeneration": generation,
            "conditions": conditions,
            "startTime": status.get("startTime", now),
        }

    def _conditions(self) -> dict[str, Object]:
        incomplete = [container for container in self._init if not container.has_started]
        unready = [container for container in (*self._sidecars, *self._main) if not container.status["ready"]]
        initialized = _unless(incomplete, "ContainersNotInitialized", "incomplete")
        containers_ready = _unless(unready, "ContainersNotReady", "unready")
        if self._status.get("phase") == "Succeeded":
            initialized["reason"], containers_ready = "PodCompleted", {"status": "False", "reason": "PodCompleted"}
        elif self._status.get("phase") == "Failed":
            containers_ready = {"status": "False", "reason": "PodFailed"}
        return {
            "PodReadyToStartContainers": {"status": str(self.has_sandbox)},
            "Initialized": initialized,
            "Ready": self._gates() if containers_ready["status"] == "True" else containers_ready,
            "ContainersReady": containers_ready,
            "PodScheduled": {"status": "True"},
        }

    def _gates(self) -> Object:
        closed = []
        for gate in self._spec.get("readinessGates", ()):
            subject = f'pod readiness gate "{gate["conditionType"]}"'
            if (found := condition_of(self._pod, gate["conditionType"])) is None:
                closed.append(f"corresponding condition of {subject} does not exist.")
            elif found["status"] != "True":
                closed.append(f'the status of {subject} is not "True", but {found["status"]}')
        if closed:
            return {"status": "False", "reason": "ReadinessGatesNotReady", "message": ", ".join(closed)}
        return {"status": "True"}


def _unless(lagging: list[Container], reason: str, adjective: str) -> Object:
    if not lagging:
        return {"status": "True"}
    names = " ".join(container.spec["name"] for container in lagging)
    return {"status": "False", "reason": reason, "message": f"containers with {adjective} status: [{names}]"}
