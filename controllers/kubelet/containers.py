"""The states that one container goes through."""

import hashlib
from typing import NamedTuple

from ...registry.gocompat.times import format_duration, format_time, parse_time
from ...registry.meta.objects import Object

_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 10, 300


class Exit(NamedTuple):
    code: int
    reason: str


COMPLETED, ERROR = Exit(0, "Completed"), Exit(1, "Error")
OUT_OF_MEMORY, TERMINATED = Exit(137, "OOMKilled"), Exit(143, "Error")


class Note(NamedTuple):
    """An Event to be."""

    is_warning: bool
    reason: str
    message: str
    field_path: str = ""


class Container:
    """Each method moves `status` on from what was last reported, and does nothing if it is there already."""

    def __init__(self, pod: Object, field: str, spec: Object, reported: Object | None, now: float) -> None:
        self.spec = spec
        blank = {"name": spec["name"], "state": {}, "ready": False, "restartCount": 0, "image": spec["image"]}
        self.status: Object = dict(reported or blank)
        self.notes: list[Note] = []
        self.due: float | None = None  # of its next restart
        self._meta, self._now = pod["metadata"], now
        self._path = f"spec.{field}{{{spec['name']}}}"

    @property
    def is_running(self) -> bool:
        return "running" in self.status["state"]

    @property
    def has_started(self) -> bool:
        return "containerID" in self.status or self.is_running

    @property
    def exit_code(self) -> int | None:
        code: int | None = self.status["state"].get("terminated", {}).get("exitCode")
        return code

    def wait(self, reason: str, message: str = "") -> None:
        if self.is_running:
            self.end(COMPLETED)
        self._enter({"waiting": {"reason": reason, "message": message}})
        self.status["image"] = self.spec["image"]

    def fail_to_pull(self) -> None:
        image = self.spec["image"]
        if self._waiting_reason != "ImagePullBackOff":
            self._note(False, "Pulling", f'Pulling image "{image}"')
            self._note(True, "Failed", f'Failed to pull image "{image}": not found')
            self._note(False, "BackOff", f'Back-off pulling image "{image}"')
        self.wait("ImagePullBackOff", f'Back-off pulling image "{image}"')

    def fail_to_configure(self, why: str) -> None:
        if self.status["state"].get("waiting", {}).get("message") != why:
            self._note(True, "Failed", f"Error: {why}")
        self.wait("CreateContainerConfigError", why)

    def run(self, *, ready: bool) -> None:
        if self.is_running and self.status["image"] != self.spec["image"]:
            self._note(False, "Killing", f"Container {self.spec['name']} definition changed, will be restarted")
            self.end(COMPLETED)
        if not self.is_running:
            self._start()
        resources = self.spec.get("resources", {})
        self.status |= {"ready": ready, "resources": resources, "allocatedResources": resources.get("requests")}

    def finish(self, how: Exit) -> None:
        """Run to its end."""
        if self.exit_code is None:
            self.run(ready=False)
            self.end(how)

    def kill(self, how: Exit) -> None:
        if self.is_running:
            self._note(False, "Killing", f"Stopping container {self.spec['name']}")
            self.end(how)

    def end(self, how: Exit) -> None:
        times = {"startedAt": self.status["state"]["running"].get("startedAt"), "finishedAt": format_time(self._now)}
        ending = {"exitCode": how.code, "reason": how.reason, **times, "containerID": self.status.get("containerID")}
        self._enter({"terminated": ending})

    def crash(self, how: Exit) -> None:
        """End and be restarted, at once the first time, and then after ever longer."""
        if self._waiting_reason != "CrashLoopBackOff":
            self.finish(how)
        elif (due := self._restart_time()) > self._now:
            self.due = due
            return
        self._start()
        self.end(how)
        pod = f"{self._meta['name']}_{self._meta['namespace']}({self._meta['uid']})"
        name, pause = self.spec["name"], format_duration(self._back_off())
        self.wait("CrashLoopBackOff", f"back-off {pause} restarting failed container={name} pod={pod}")
        self._note(True, "BackOff", f"Back-off restarting failed container {name} in pod {pod}")
        self.due = self._restart_time()

    @property
    def _waiting_reason(self) -> str | None:
        reason: str | None = self.status["state"].get("waiting", {}).get("reason")
        return reason

    def _back_off(self) -> int:
        return int(min(_FIRST_BACK_OFF * 2 ** min(self.status["restartCount"] - 1, 10), _LONGEST_BACK_OFF))

    def _restart_time(self) -> float:
        finished = self.status.get("lastState", {}).get("terminated", {}).get("finishedAt")
        return parse_time(finished) + self._back_off() if finished else 0

    def _start(self) -> None:
        name, image = self.spec["name"], self.spec["image"]
        restarts = self.status["restartCount"] + self.has_started
        self._enter({"running": {"startedAt": format_time(self._now)}})
        self.status |= {
            "restartCount": restarts,
            "image": image,
            "imageID": image if "@" in image else f"sha256:{_digest(image)}",
            "containerID": f"kubesim://{_digest(self._meta['uid'], name, str(restarts))}",
        }
        self._note(False, "Pulled", f'Container image "{image}" already present on machine')
        self._note(False, "Created", f"Created container: {name}")
        self._note(False, "Started", f"Started container {name}")

    def _enter(self, state: Object) -> None:
        if self.exit_code is not None:
            self.status["lastState"] = self.status["state"]
        self.status |= {"state": state, "ready": False, "started": "running" in state}

    def _note(self, is_warning: bool, reason: str, message: str) -> None:
        self.notes.append(Note(is_warning, reason, message, self._path))


def _digest(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
