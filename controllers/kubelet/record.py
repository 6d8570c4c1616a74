"""A container's status, and the Events about it."""

import hashlib
from typing import NamedTuple

from ...registry.meta.objects import Object
from .configs import security_context
from .pod_context import Note, PodContext


class Exit(NamedTuple):
    code: int
    reason: str
    message: str = ""


COMPLETED = Exit(0, "Completed")
_NON_ROOT = 65532  # there is no image to ask for its user, and this is the usual one that is not root


def unlocated(when: str) -> Exit:
    return Exit(137, "ContainerStatusUnknown", f"The container could not be located when the pod was {when}")


class Record:
    """`status` is replaced and never changed, since it may be part of a pod that others read."""

    def __init__(self, context: PodContext, field: str, spec: Object, reported: Object | None) -> None:
        self.name: str = spec["name"]
        self._context = context
        self._path = f"spec.{field}{{{self.name}}}"
        self._creating = "PodInitializing" if "initContainers" in context.pod["spec"] else "ContainerCreating"
        blank = {"name": self.name, "ready": False, "started": False, "restartCount": 0, "image": spec["image"]}
        mounts = [_mount_status(mount) for mount in spec.get("volumeMounts", ())]
        self.status: Object = blank | (reported or {}) | {"volumeMounts": mounts}
        self._security = security_context(context.pod, spec)
        self.resources: Object = self.status.get("resources", spec.get("resources")) or {}  # that the node has granted
        self.started_at = self.status.get("state", {}).get("running", {}).get("startedAt")
        if not self.status.get("state"):
            self.wait(self._creating)

    @property
    def is_running(self) -> bool:
        return "running" in self.status["state"]

    @property
    def last_exit(self) -> Object | None:
        found: Object | None = self.status["state"].get("terminated") or self.status.get("lastState", {}).get(
            "terminated"
        )
        return found

    @property
    def exit_code(self) -> int | None:
        code: int | None = self.status["state"].get("terminated", {}).get("exitCode")
        return code

    @property
    def has_run(self) -> bool:
        return self.is_running or self.last_exit is not None

    @property
    def next_restart_count(self) -> int:
        return int(self.status["restartCount"] + ("containerID" in self.status or self.has_run))

    def note(self, reason: str, message: str) -> None:
        self._context.notes.append(Note(False, reason, message, self._path))

    def warn(self, reason: str, message: str) -> None:
        self._context.notes.append(Note(True, reason, message, self._path))

    def wait(self, reason: str, message: str = "") -> bool:
        """Whether that is news."""
        state = {"waiting": {"reason": reason, "message": message} if message else {"reason": reason}}
        is_news = state != self.status.get("state")
        self._enter(state)
        return is_news

    def create(self, image: str) -> None:
        restarts = self.next_restart_count
        self.wait(self._creating)
        self.started_at = self._context.host.cluster.clock.timestamp()
        self.status |= {
            "restartCount": restarts,
            "image": image,
            "imageID": image if "@" in image else f"sha256:{_digest(image)}",
            "containerID": f"kubesim://{_digest(self._context.pod['metadata']['uid'], self.name, str(restarts))}",
            "user": _user(self._security),
        }
        self.allocate(self.resources)
        features = self._context.host.features
        access = " and can be accessed by the pod" if features.on("KubeletEnsureSecretPulledImages") else ""
        self.note("Pulled", f'Container image "{image}" already present on machine{access}')
        self.note("Created", "Container created" if features.since("1.35") else f"Created container: {self.name}")

    def run(self) -> None:
        self._enter({"running": {"startedAt": self.started_at}})

    def end(self, how: Exit) -> None:
        times = {"startedAt": self.started_at, "finishedAt": self._context.host.cluster.clock.timestamp()}
        ending = {"exitCode": how.code, "reason": how.reason, "message": how.message}
        self._enter({"terminated": ending | times | {"containerID": self.status.get("containerID")}})

    def remove(self) -> None:
        """As all of the pod's containers are, to be restarted."""
        if "waiting" not in self.status["state"]:
            reason, message = (
                "RestartingAllContainers",
                "The container is removed because RestartAllContainers in place",
            )
            self.end(Exit(137, reason, message))
            self.wait(reason, message)

    def rest(self) -> None:
        """It was to be restarted, and now never will be."""
        self.status = self.status | {"state": {"terminated": self.last_exit}}

    def give_up(self) -> None:
        """It has never run, and now never will."""
        code, reason, message = unlocated("terminated")
        self._enter({"terminated": {"exitCode": code, "reason": reason, "message": message}})

    def allocate(self, resources: Object) -> None:
        self.resources = resources
        if "containerID" in self.status:
            self.update(resources=resources, allocatedResources=resources.get("requests"))

    def update(self, **fields: object) -> None:
        self.status = self.status | fields

    def _enter(self, state: Object) -> None:
        last = {"lastState": self.status["state"]} if "terminated" in self.status.get("state", ()) else {}
        self.status = self.status | last | {"state": state, "ready": False, "started": False}


def _mount_status(mount: Object) -> Object:
    status = {"name": mount["name"], "mountPath": mount["mountPath"]}
    if not mount.get("readOnly"):
        return status
    is_recursive = mount.get("recursiveReadOnly", "Disabled") != "Disabled"
    return status | {"readOnly": True, "recursiveReadOnly": "Enabled" if is_recursive else "Disabled"}


def _user(security: Object) -> Object:
    uid, gid = (
        security.get("runAsUser", _NON_ROOT if security.get("runAsNonRoot") else 0),
        security.get("runAsGroup", 0),
    )
    groups = {gid, security.get("fsGroup", gid), *security.get("supplementalGroups", ())}
    return {"linux": {"uid": uid, "gid": gid, "supplementalGroups": sorted(groups)}}


def _digest(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
