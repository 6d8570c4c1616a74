"""The Jobs of each CronJob that have ended, kept in order, so that a sync never reads them all."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import Any

from ....registry.kinds.batch.job_status import COMPLETE
from ....registry.meta.objects import Object, controller_of
from ....registry.rest.records import key_for
from ..job.ending import ending_of

# A namespace, a CronJob's name and what is listed. By name, so that one that is made again takes on the old one's Jobs.
_Shelf = tuple[str, str, str]
_COMPLETIONS = "completion times"


class History:
    def __init__(self) -> None:
        self._shelves: dict[_Shelf, list[Any]] = {}

    def job_changed(self, old: Object | None, new: Object | None) -> None:
        for shelf, entry in _entries(old):
            entries = self._shelves[shelf]
            del entries[bisect_left(entries, entry)]
            if not entries:
                del self._shelves[shelf]
        for shelf, entry in _entries(new):
            insort(self._shelves.setdefault(shelf, []), entry)

    def last_success(self, cron_job: Object) -> str:
        times = self._listed(cron_job, _COMPLETIONS)
        return times[-1] if times else ""

    def beyond(self, cron_job: Object, outcome: str, limit: int) -> list[str]:
        """The keys of those that started before the latest `limit`, oldest first."""
        ended = self._listed(cron_job, outcome)
        return [key for *_, key in ended[: max(len(ended) - limit, 0)]]

    def _listed(self, cron_job: Object, what: str) -> list[Any]:
        return self._shelves.get((cron_job["metadata"]["namespace"], cron_job["metadata"]["name"], what), [])


def _entries(job: Object | None) -> Iterator[tuple[_Shelf, Any]]:
    if job and (parent := controller_of(job)) and (ending := ending_of(job)):
        family, status = (job["metadata"]["namespace"], parent["name"]), job["status"]
        yield (*family, ending["type"]), ("startTime" not in status, status.get("startTime", ""), key_for(job))
        if ending["type"] == COMPLETE:
            yield (*family, _COMPLETIONS), status.get("completionTime", "")
