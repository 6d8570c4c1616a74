"""The end of a Job, and its deletion some time after."""

from ....registry.gocompat.times import parse_time
from ....registry.kinds.batch.job_status import COMPLETE, FAILED
from ....registry.meta.objects import Object
from ...runtime.conditions import true_condition
from ...runtime.controller import Controller
from ...runtime.owners import is_leaving

JOBS = "jobs.batch"
# A real Job takes seconds to run, and clients such as helm count on that to start watching for its end.
_SHORTEST_LIFE = 5


def ending_of(job: Object) -> Object | None:
    """The condition with which it has finished."""
    return true_condition(job, COMPLETE) or true_condition(job, FAILED)


class TimeToLive(Controller[str]):
    component = "ttl-after-finished-controller"

    def watch(self) -> None:
        self._lingering: set[str] = set()  # expired, but too young for their creators to have seen them finish
        self._jobs = self.follow(JOBS)

    def hasten(self) -> None:
        super().hasten()
        for key in self._lingering:
            self.enqueue(key)

    async def sync(self, key: str) -> None:
        self._lingering.discard(key)
        job, now = self._jobs.objects.get(key), self.clock.now()
        if not job or (expiry := _expiry(job)) is None:
            return
        noticed = parse_time(job["metadata"]["creationTimestamp"]) + _SHORTEST_LIFE
        if expiry > now:
            self.enqueue_at(key, expiry)
        elif noticed > now and not self.context.is_settling:
            self._lingering.add(key)
            self.enqueue_at(key, noticed)
        else:
            await self.delete(JOBS, job, propagationPolicy="Foreground")


def _expiry(job: Object) -> float | None:
    ended, seconds = (ending_of(job) or {}).get("lastTransitionTime"), job["spec"].get("ttlSecondsAfterFinished")
    return parse_time(ended) + seconds if ended and seconds is not None and not is_leaving(job) else None
