"""A Deployment's counts and conditions."""

from ....registry.gocompat.times import format_time, parse_time
from ....registry.meta.objects import Object, condition_of
from ....registry.versions.features import Features
from ...pods import MAX_COUNT
from ...runtime.conditions import without_condition
from ..replica_set import REPLICA_FAILURE
from .rollout import Rollout, counted

_PROGRESSING, _TERMINATING = "Progressing", "terminatingReplicas"
_COMPLETE, _TIMED_OUT, _PAUSED = "NewReplicaSetAvailable", "ProgressDeadlineExceeded", "DeploymentPaused"
_NO_DEADLINE = 2**31 - 1


class Status:
    """What one sync has to report, gathered as it goes."""

    def __init__(self, deployment: Object, now: float, features: Features) -> None:
        self._deployment = deployment
        self._counts_terminating = features.on("DeploymentReplicaSetTerminatingReplicas")
        self._now = now
        self._before: Object = deployment["status"]
        self._deadline: int = deployment["spec"]["progressDeadlineSeconds"]
        self.fields = self._before | {"observedGeneration": deployment["metadata"]["generation"]}

    @property
    def progress(self) -> Object:
        return condition_of({"status": self.fields}, _PROGRESSING) or {}

    def note_progress(self, status: str, reason: str, message: str, *, renew: bool = False) -> None:
        if self._deadline != _NO_DEADLINE:
            self._set(_PROGRESSING, status, reason, message, renew=renew)

    def note_pause(self) -> None:
        """The deadline does not run while the Deployment is paused."""
        reason = self.progress.get("reason")
        if self._deployment["spec"].get("paused"):
            if reason != _TIMED_OUT:
                self.note_progress("Unknown", _PAUSED, "Deployment is paused")
        elif reason == _PAUSED:
            self.note_progress("Unknown", "DeploymentResumed", "Deployment is resumed")

    def count(self, rollout: Rollout) -> None:
        available = counted(rollout.sets, "availableReplicas")
        self.fields |= {
            "replicas": counted(rollout.sets, "replicas"),
            "updatedReplicas": counted([rollout.new] if rollout.new else [], "replicas"),
            "readyReplicas": counted(rollout.sets, "readyReplicas"),
            "availableReplicas": available,
            "unavailableReplicas": min(max(rollout.total - available, 0), MAX_COUNT),
        }
        self._count_terminating(rollout)
        if available >= rollout.min_available:
            self._set("Available", "True", "MinimumReplicasAvailable", "Deployment has minimum availability.")
        else:
            self._set(
                "Available", "False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability."
            )

    def _count_terminating(self, rollout: Rollout) -> None:
        """There is no sum while a ReplicaSet has reported without its share."""
        reports = [found["status"] for found in rollout.sets if "observedGeneration" in found["status"]]
        if self._counts_terminating and all(_TERMINATING in report for report in reports):
            self.fields[_TERMINATING] = counted(rollout.sets, _TERMINATING)
        else:
            self.fields.pop(_TERMINATING, None)

    @property
    def is_complete(self) -> bool:
        wanted = self._deployment["spec"]["replicas"]
        return all(self.fields[name] == wanted for name in ("replicas", "updatedReplicas", "availableReplicas"))

    @property
    def due(self) -> float | None:
        """When the rollout will have stood still for too long."""
        since = self.progress.get("lastUpdateTime")
        if not since or self.progress.get("reason") in (_COMPLETE, _TIMED_OUT):
            return None
        return parse_time(since) + self._deadline

    def judge(self, rollout: Rollout) -> None:
        """After `count`: whether the rollout is complete, moving or stuck."""
        named = rollout.new or self._deployment
        subject = f'{named["kind"]} "{named["metadata"]["name"]}"'
        if self._deadline == _NO_DEADLINE:
            self._remove(_PROGRESSING)
        elif self.fields["replicas"] == self.fields["updatedReplicas"] and self.progress.get("reason") == _COMPLETE:
            pass  # what happens to the pods of a finished rollout does not reopen it
        elif self.is_complete and rollout.new:
            self.note_progress("True", _COMPLETE, f"{subject} has successfully progressed.")
        elif self._has_moved():
            self.note_progress("True", "ReplicaSetUpdated", f"{subject} is progressing.", renew=True)
        elif self.due is not None and self.due <= self._now:
            self.note_progress("False", _TIMED_OUT, f"{subject} has timed out progressing.")
        self._pass_on_failure(rollout)

    def _has_moved(self) -> bool:
        def gain(name: str) -> int:
            return int(self.fields[name] - self._before.get(name, 0))

        fewer_old = gain("replicas") < gain("updatedReplicas")
        return fewer_old or any(gain(name) > 0 for name in ("updatedReplicas", "readyReplicas", "availableReplicas"))

    def _pass_on_failure(self, rollout: Rollout) -> None:
        for replica_set in filter(None, (rollout.new, *rollout.old)):
            if failure := condition_of(replica_set, REPLICA_FAILURE):
                reason, message, since = (failure.get(name, "") for name in ("reason", "message", "lastTransitionTime"))
                self._set(REPLICA_FAILURE, failure["status"], reason, message, at=since)
                return
        self._remove(REPLICA_FAILURE)

    def _set(self, kind: str, status: str, reason: str, message: str, *, renew: bool = False, at: str = "") -> None:
        """A condition that changes moves to the end of the list."""
        old, now = condition_of({"status": self.fields}, kind) or {}, at or format_time(self._now)
        if renew or (old.get("status"), old.get("reason", "")) != (status, reason):
            since = old.get("lastTransitionTime") if old.get("status") == status else now
            times = {"lastUpdateTime": now, "lastTransitionTime": since}
            self._remove(kind)
            self.fields["conditions"].append(
                {"type": kind, "status": status, **times, "reason": reason, "message": message}
            )

    def _remove(self, kind: str) -> None:
        self.fields["conditions"] = without_condition(self.fields.get("conditions"), kind)
