"""The end of a Job, and its deletion some time after."""

from ....registry.gocompat.times import parse_time
from ....registry.kinds.batch.job_status import COMPLETE, FAILED
from ....registry.meta.objects import Object
from ...runtime.conditions import true_condition
from ...runtime.controller import Controller
from ...runtime.owners import is_leaving

JOBS = "jobs.batch"


def ending_of(job: Object) -> Object | None:
    """The condition with which it has finished."""
    return true_condition(job, COMPLETE) or true_condition(job, FAILED)


class TimeToLive(Controller[str]):
    component = "ttl-after-finished-controller"

    def watch(self) -> None:
        self._jobs = self.follow(JOBS)

    async def sync(self, key: str) -> None:
        job = self._jobs.objects.get(key)
        if not job or is_leaving(job) or "ttlSecondsAfterFinished" not in job["spec"]:
            return
        if ended := (ending_of(job) or {}).get("lastTransitionTime"):
            due = parse_time(ended) + job["spec"]["ttlSecondsAfterFinished"]
            if due > self.clock.now():
                self.enqueue_at(key, due)
            else:
                await self.delete(JOBS, job, propagationPolicy="Foreground")
