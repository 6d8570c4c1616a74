"""Runs a Job's pods until enough have succeeded, or too many have failed."""

from collections.abc import Hashable, Iterable
from functools import partial
from itertools import islice

from ....registry.gocompat.times import parse_time
from ....registry.helpers.pod_conditions import has_finished
from ....registry.kinds.batch.job_status import COMPLETE, CRITERIA_MET, FAILED
from ....registry.meta.objects import Object, controller_of
from ....registry.rest.client import Mould
from ....registry.rest.records import key_for
from ....storage.record import key_of
from ...runtime.conditions import true_condition, with_condition
from ...runtime.owners import is_leaving
from ..pod_owner import BURST, PodOwner
from ..roster import ACTIVE, ALL, READY
from .back_off import BackOff, back_off_end, finish_time
from .ending import JOBS, ending_of
from .pods import new_indexed_pod, new_pod, surplus
from .tally import FINALIZER, Tally, Verdict, attempts, is_terminating, is_tracked

_OWN_NAME = "kubernetes.io/job-controller"
_OPEN, _TERMINATING = "open", "terminating"  # groups of the roster. An open pod has yet to end, or to be counted.
_UNTRACKED = {"$deleteFromPrimitiveList/finalizers": [FINALIZER]}


def _by_tracker(pod: Object) -> Iterable[Hashable]:
    """The key of the Job that has yet to count the pod. For a pod of no Job, a key that no Job has."""
    if is_tracked(pod):
        owner = controller_of(pod)
        yield key_of(pod["metadata"]["namespace"], owner["name"] if owner and owner["kind"] == "Job" else "")


class Jobs(PodOwner):
    component = "job-controller"
    resource, kind = JOBS, "Job"
    longest_delay = 60.0

    def watch(self) -> None:
        self._back_offs: dict[str, BackOff] = {}
        super().watch()
        self._pods = self.observe("pods", self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for key in _by_tracker(new) if new else ():
            self.enqueue(str(key))

    def resume(self) -> None:
        self._back_offs.clear()
        super().resume()

    def forget(self, key: str) -> None:
        super().forget(key)
        if key not in self.owners.objects:
            self._back_offs.pop(key, None)

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        yield from super().groups_of(pod)
        if is_tracked(pod) or not has_finished(pod):
            yield from (_OPEN, _TERMINATING) if is_terminating(pod) else (_OPEN,)

    def adoption(self, owner: Object) -> Object:
        return super().adoption(owner) | {"finalizers": [FINALIZER]}

    def release(self, owner: Object) -> Object:
        return super().release(owner) | _UNTRACKED

    def size(self, key: str) -> int:
        if (job := self.owners.objects.get(key)) is None:
            return len(self._pods.lookup(_by_tracker, key))
        return max(job["spec"]["parallelism"], len(self.roster(job)[ALL]))

    async def sync(self, key: str) -> None:
        job = self.owners.objects.get(key)
        if job and job["spec"].get("managedBy", _OWN_NAME) != _OWN_NAME:
            return
        counting = job["metadata"]["uid"] if job and not ending_of(job) else ""
        tracked = self._pods.lookup(_by_tracker, key)
        await self.each([pod for pod in tracked if (controller_of(pod) or {}).get("uid") != counting], self._untrack)
        if job and counting:
            await self.reconcile(job)

    async def reconcile(self, job: Object) -> None:
        await self.claim(job)
        tally, status = Tally(job, list(self.roster(job)[_OPEN].values())), dict(job["status"])
        back_off = self._back_off(tally)
        if not job["spec"]["suspend"]:
            status.setdefault("startTime", self.clock.timestamp())
        if verdict := tally.verdict(self._is_overdue(job, status)):
            await self.each(tally.active, partial(self.delete_pod, job), slow_start=False)
        try:
            if not verdict and not is_leaving(job):
                self._note_suspension(job, status)
                await self._adjust(tally, 0 if tally.per_index else back_off.end)
        finally:
            await self._account(tally, status, verdict)

    def _back_off(self, tally: Tally) -> BackOff:
        key = key_for(tally.job)
        earlier = () if key in self._back_offs else self.roster(tally.job)[ALL].values()
        tally.note_ends(self._back_offs.setdefault(key, BackOff()), earlier)
        return self._back_offs[key]

    def _note_suspension(self, job: Object, status: Object) -> None:
        """The deadline counts anew when the Job is resumed, unless it has passed by then."""
        suspended, was_suspended = job["spec"]["suspend"], true_condition(job, "Suspended") is not None
        if was_suspended and not suspended:
            status["startTime"] = self.clock.timestamp()
        if suspended and not was_suspended and self.features.on("MutableSchedulingDirectivesForSuspendedJobs"):
            status.pop("startTime", None)
        if suspended != was_suspended:
            word = "Suspended" if suspended else "Resumed"
            self._add(status, Verdict("Suspended", f"Job{word}", f"Job {word.lower()}"), str(suspended))
            self.events.normal(job, word, f"Job {word.lower()}")

    def _is_overdue(self, job: Object, status: Object) -> bool:
        if "activeDeadlineSeconds" not in job["spec"] or job["spec"]["suspend"]:
            return False
        due: float = parse_time(status["startTime"]) + job["spec"]["activeDeadlineSeconds"]
        return not self._wait_until(job, due)

    def _wait_until(self, job: Object, moment: float) -> bool:
        """Whether there is anything to wait for."""
        if is_ahead := moment > self.clock.now():
            self.enqueue_at(key_for(job), moment)
        return is_ahead

    async def _adjust(self, tally: Tally, retry_time: float) -> None:
        job, spec = tally.job, tally.spec
        if spec["suspend"]:
            wanted = 0
        elif "completions" in spec:
            wanted = max(min(spec["completions"] - tally.succeeded, spec["parallelism"]), 0)
        else:  # a work queue, which is empty once one pod has succeeded
            wanted = len(tally.active) if tally.succeeded else spec["parallelism"]
        if unwanted := surplus(tally, wanted):
            await self.each(unwanted, partial(self._withdraw, job), slow_start=False)
            return
        occupied = tally.active + (list(filter(is_terminating, tally.pods)) if tally.waits_for_end else [])
        missing = min(wanted - len(occupied), max(BURST, len(occupied)))
        if missing > 0 and not self._wait_until(job, retry_time):
            pods = self._indexed_pods(tally, occupied, missing) if tally.indexed else [Mould(new_pod(job))] * missing
            await self.each(pods, partial(self.create_pod, job))

    def _indexed_pods(self, tally: Tally, occupied: list[Object], count: int) -> Iterable[Object]:
        taken, failed = (tally.done | tally.lost).plus(map(tally.index, occupied)), tally.awaiting_retry()
        for index in islice(taken.missing_below(tally.spec["completions"]), count):
            replaced = failed.get(index)
            if not replaced or not self._wait_until(tally.job, back_off_end(attempts(replaced), finish_time(replaced))):
                yield new_indexed_pod(tally, index, replaced)

    async def _withdraw(self, job: Object, pod: Object) -> None:
        """A pod that the Job itself gives up does not count as failed."""
        await self._untrack(pod)
        await self.delete_pod(job, pod)

    async def _untrack(self, pod: Object) -> None:
        await self.patch_metadata("pods", pod, **_UNTRACKED)

    async def _account(self, tally: Tally, status: Object, verdict: Verdict | None) -> None:
        job, (counts, released) = tally.job, tally.settle_accounts(verdict)
        roster = self.roster(job)
        status |= counts | {
            "active": len(roster[ACTIVE]),
            "ready": len(roster[READY]),
            "terminating": len(roster[_TERMINATING]),
        }
        is_over = not (released or status["active"] or status["terminating"])
        if verdict and not true_condition(job, verdict.type):
            self._add(status, verdict)
        if verdict and is_over:
            self._add(status, verdict._replace(type=COMPLETE if verdict.type == CRITERIA_MET else FAILED))
            status["completionTime"] = self.clock.timestamp() if verdict.type == CRITERIA_MET else None
        await self.report(job, status)
        await self.each(released, self._untrack)
        if verdict and is_over:
            self._announce(job, status, verdict)

    def _announce(self, job: Object, status: Object, verdict: Verdict) -> None:
        if verdict.type != CRITERIA_MET:
            self.events.warning(job, verdict.reason, verdict.message)
            return
        if status["succeeded"] > job["spec"].get("completions", status["succeeded"]):
            why = "Too many succeeded pods running after completion count reached"
            self.events.warning(job, "TooManySucceededPods", why)
        self.events.normal(job, "Completed", "Job completed")

    def _add(self, status: Object, verdict: Verdict, holds: str = "True") -> None:
        now = self.clock.timestamp()
        condition = verdict._asdict() | {"status": holds, "lastProbeTime": now, "lastTransitionTime": now}
        status["conditions"] = with_condition(status.get("conditions"), condition)
