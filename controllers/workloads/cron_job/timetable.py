"""Which of a CronJob's times is due, and which comes next."""

from typing import NamedTuple

from ....registry.gocompat.times import parse_time
from ....registry.meta.cron import Interval, Schedule
from ....registry.meta.objects import Object

_TOO_MANY_MISSED = 100
_FAR_FUTURE = 250_000_000_000  # the ninety-ninth century, which the clock never reaches


class NeverDue(Exception):
    """A schedule such as the 31st of February."""


class Times(NamedTuple):
    due: float | None = None
    coming: float | None = None
    has_missed_many: bool = False


def times_of(cron_job: Object, schedule: Schedule, now: float) -> Times:
    """A time that is older than the starting deadline is not due. Raises NeverDue."""
    last = parse_time(cron_job["status"].get("lastScheduleTime") or cron_job["metadata"]["creationTimestamp"])
    if last > _FAR_FUTURE:
        return Times()
    last = max(last, -_FAR_FUTURE / 5)  # Python's calendar has no year 0
    since = max(last, now - cron_job["spec"].get("startingDeadlineSeconds", now - last))
    if (first := schedule.next(since)) is None:
        raise NeverDue
    if first > now:
        return Times(coming=first)
    due, second = _latest(schedule, since, now), schedule.next(first)
    has_missed_many = second is not None and (now - first) // (second - first) >= _TOO_MANY_MISSED
    return Times(due, schedule.next(due), has_missed_many)


def _latest(schedule: Schedule, since: float, now: float) -> float:
    """The last time that has come, as one after `since` has. It looks back ever further, so a long gap costs little."""
    if isinstance(schedule, Interval):
        return since // 1 + (now - since // 1) // schedule.seconds * schedule.seconds
    reach, latest = 60, None
    while latest is None:
        moment = schedule.next(max(now - reach, since))
        while moment is not None and moment <= now:
            latest, moment = moment, schedule.next(moment)
        reach *= 4
    return latest
