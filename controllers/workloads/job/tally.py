"""How a Job stands, from its status and its pods.

A pod keeps a finalizer until it has been counted. It is first listed as uncounted, then loses the finalizer, and only
then joins the count, so that none is missed or counted twice whichever write fails.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ....registry.helpers.pod_conditions import has_finished
from ....registry.kinds.batch.job_spec import is_indexed
from ....registry.kinds.batch.job_status import CRITERIA_MET, FAILURE_TARGET
from ....registry.meta.objects import Object
from ...pods import container_statuses, is_active
from ...runtime.conditions import true_condition
from ...runtime.owners import is_leaving
from .back_off import BackOff
from .indexes import INDEX, Indexes, noted_number
from .policies import judge_failure, judge_success

FINALIZER = "batch.kubernetes.io/job-tracking"
FAILURE_COUNT = "batch.kubernetes.io/job-index-failure-count"
IGNORED_COUNT = "batch.kubernetes.io/job-index-ignored-failure-count"


class Verdict(NamedTuple):
    type: str
    reason: str
    message: str


def is_tracked(pod: Object) -> bool:
    return FINALIZER in pod["metadata"].get("finalizers", ())


def is_terminating(pod: Object) -> bool:
    return is_leaving(pod) and not has_finished(pod)


def _has_succeeded(pod: Object) -> bool:
    return bool(pod["status"].get("phase") == "Succeeded")


def attempts(pod: Object) -> int:
    """Of the pod's index, with this one."""
    return 1 + (noted_number(pod, FAILURE_COUNT) or 0) + (noted_number(pod, IGNORED_COUNT) or 0)


class Tally:
    def __init__(self, job: Object, pods: list[Object]) -> None:
        """It needs only the pods that have not finished or are still tracked."""
        self.job, self.spec, self.pods = job, job["spec"], pods
        self.indexed, self.per_index = is_indexed(self.spec), "backoffLimitPerIndex" in self.spec
        self.waits_for_end = self.spec.get("podReplacementPolicy") == "Failed" or "podFailurePolicy" in self.spec
        self.active = list(filter(is_active, pods))
        self.tracked = list(filter(is_tracked, pods))
        self._listed: dict[str, list[str]] = {"succeeded": [], "failed": []} | job["status"].get(
            "uncountedTerminatedPods", {}
        )
        known = {*self._listed["succeeded"], *self._listed["failed"]}
        self._fresh = [pod for pod in self.tracked if pod["metadata"]["uid"] not in known and self._is_wanted(pod)]
        self._successes = list(filter(_has_succeeded, self._fresh))
        self._failures = list(filter(self.has_failed, self._fresh))
        self.failed: int = self._so_far("failed") + sum(map(self.counts_against, self._failures))
        self.done = self._indexes("completedIndexes", self._successes)
        self.lost = self._indexes(
            "failedIndexes", list(filter(self._ends_index, self._failures)) if self.per_index else []
        )
        self.succeeded = len(self.done) if self.indexed else self._so_far("succeeded") + len(self._successes)

    def index(self, pod: Object) -> int:
        """-1 if it has none that the Job wants."""
        number = noted_number(pod, INDEX)
        return number if number is not None and number < self.spec["completions"] else -1

    def _is_wanted(self, pod: Object) -> bool:
        return not self.indexed or self.index(pod) >= 0

    def has_failed(self, pod: Object) -> bool:
        return pod["status"].get("phase") == "Failed" or (is_terminating(pod) and not self.waits_for_end)

    def counts_against(self, pod: Object) -> bool:
        return judge_failure(self.spec, pod)[0] != "Ignore"

    def _so_far(self, outcome: str) -> int:
        return int(self.job["status"].get(outcome, 0)) + len(self._listed[outcome])

    def _indexes(self, field: str, pods: list[Object]) -> Indexes:
        if not self.indexed:
            return Indexes()
        return Indexes.parse(self.job["status"].get(field, ""), self.spec["completions"]).plus(map(self.index, pods))

    def _ends_index(self, pod: Object) -> bool:
        action, used_up = (
            judge_failure(self.spec, pod)[0],
            (noted_number(pod, FAILURE_COUNT) or 0) >= self.spec["backoffLimitPerIndex"],
        )
        return self.index(pod) not in self.done and (action == "FailIndex" or (action != "Ignore" and used_up))

    def awaiting_retry(self) -> dict[int, Object]:
        """The last failed pod of each index that has yet to be replaced. It is kept, since it holds the count."""
        if not self.per_index:
            return {}
        settled = (self.done | self.lost).plus(map(self.index, self.active))
        return {self.index(pod): pod for pod in sorted(self._failures, key=attempts) if self.index(pod) not in settled}

    def note_ends(self, back_off: BackOff, earlier: Iterable[Object] = ()) -> None:
        """`earlier` has the pods that may have been counted before `back_off` began."""
        counted = [pod for pod in earlier if not is_tracked(pod) and not is_leaving(pod)]
        back_off.note(filter(_has_succeeded, counted), filter(self.has_failed, counted))
        back_off.note(filter(_has_succeeded, self.tracked), filter(self.has_failed, self.tracked))

    def verdict(self, is_overdue: bool) -> Verdict | None:
        if reached := true_condition(self.job, CRITERIA_MET) or true_condition(self.job, FAILURE_TARGET):
            return Verdict(reached["type"], reached.get("reason", ""), reached.get("message", ""))
        if failure := self._failure(is_overdue):
            return Verdict(FAILURE_TARGET, *failure)
        if why := judge_success(self.spec, self.done):
            return Verdict(CRITERIA_MET, "SuccessPolicy", why)
        if self.succeeded >= self.spec.get("completions", 1) and not self.active:
            return Verdict(CRITERIA_MET, "CompletionsReached", "Reached expected number of succeeded pods")
        return None

    def _failure(self, is_overdue: bool) -> tuple[str, str] | None:
        spec = self.spec
        for action, why in (judge_failure(spec, pod) for pod in self._failures):
            if action == "FailJob":
                return "PodFailurePolicy", why
        if self.failed > spec["backoffLimit"] or self._restarts() >= max(spec["backoffLimit"], 1):
            return "BackoffLimitExceeded", "Job has reached the specified backoff limit"
        if is_overdue:
            return "DeadlineExceeded", "Job was active longer than specified deadline"
        if len(self.lost) > spec.get("maxFailedIndexes", len(self.lost)):
            return "MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes"
        if self.lost and len(self.lost) + len(self.done) >= spec["completions"]:
            return "FailedIndexes", "Job has failed indexes"
        return None

    def _restarts(self) -> int:
        if self.spec["template"]["spec"]["restartPolicy"] != "OnFailure":
            return 0
        running = (pod for pod in self.pods if not has_finished(pod))
        return sum(status["restartCount"] for pod in running for status in container_statuses(pod))

    def settle_accounts(self, verdict: Verdict | None) -> tuple[Object, list[Object]]:
        """The counting fields of the next status, and the pods that can lose their finalizer once it is written."""
        if verdict or is_leaving(self.job):
            released = self.tracked
        else:
            kept = {pod["metadata"]["uid"] for pod in self.awaiting_retry().values()}
            ended = (pod for pod in self.tracked if has_finished(pod) or self.has_failed(pod))
            released = [pod for pod in ended if pod["metadata"]["uid"] not in kept]
        if verdict is None:
            failures = self._failures
        elif verdict.type == CRITERIA_MET:  # the pods that it then cuts short have not failed
            failures = [pod for pod in self._failures if not is_leaving(pod)]
        else:
            failures = [pod for pod in self._fresh if not _has_succeeded(pod)]
        fresh = {
            "succeeded": [] if self.indexed else self._successes,
            "failed": list(filter(self.counts_against, failures)),
        }
        tracked, leaving = _uids(self.tracked), set(_uids(released))
        fields: Object = {"uncountedTerminatedPods": {}}
        for outcome, listed in self._listed.items():
            still = [uid for uid in listed if uid in tracked]
            fields[outcome] = self._so_far(outcome) - len(still)
            fields["uncountedTerminatedPods"][outcome] = still + [
                uid for uid in _uids(fresh[outcome]) if uid in leaving
            ]
        if self.indexed:
            fields |= {"succeeded": len(self.done), "completedIndexes": str(self.done)}
        return fields | {"failedIndexes": str(self.lost) if self.per_index else None}, released


def _uids(pods: list[Object]) -> dict[str, None]:
    return dict.fromkeys(pod["metadata"]["uid"] for pod in pods)
