"""Cron schedules, as a CronJob takes them: five fields, or a descriptor such as `@daily`. Times are epoch seconds."""

from dataclasses import dataclass
from datetime import MAXYEAR, UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..gocompat.text import parse_int, plain
from ..gocompat.times import parse_duration

_YEARS_SEARCHED = 5
_DESCRIPTORS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}


class CronError(ValueError):
    """A schedule or a time zone that cannot be read. The text is the real server's."""


@dataclass(frozen=True)
class _Unit:
    low: int
    high: int
    names: tuple[str, ...] = ()


_UNITS = (
    _Unit(0, 59),
    _Unit(0, 23),
    _Unit(1, 31),
    _Unit(1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Unit(0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)


@dataclass(frozen=True)
class _Field:
    values: frozenset[int]
    starred: bool


@dataclass(frozen=True)
class Interval:
    """`@every 1h30m`."""

    seconds: int

    def next(self, after: float) -> float | None:
        return after // 1 + self.seconds


@dataclass(frozen=True)
class Calendar:
    minutes: _Field
    hours: _Field
    days: _Field
    months: _Field
    weekdays: _Field
    zone: tzinfo

    def next(self, after: float) -> float | None:
        """The first time later than `after`, or None if five years have none.

        A time that daylight saving skips does not come, and one that it repeats comes twice.
        """
        moment = after // 60 * 60 + 60
        last_year = min(datetime.fromtimestamp(after, UTC).year + _YEARS_SEARCHED, MAXYEAR - 1)
        while (local := datetime.fromtimestamp(moment, self.zone)).year <= last_year:
            if not self._runs_on(local):
                midnight = datetime.combine(local.date() + timedelta(days=1), time(), self.zone)
                moment = max(moment + 60, midnight.timestamp())
            elif local.hour not in self.hours.values:
                moment += (60 - local.minute) * 60
            elif local.minute not in self.minutes.values:
                coming = min((minute for minute in self.minutes.values if minute > local.minute), default=60)
                moment += (coming - local.minute) * 60
            else:
                return moment
        return None

    def _runs_on(self, day: datetime) -> bool:
        """Where both the day of the month and the day of the week are restricted, either one is enough."""
        combine = all if self.days.starred or self.weekdays.starred else any
        fits = (day.day in self.days.values, day.isoweekday() % 7 in self.weekdays.values)
        return day.month in self.months.values and combine(fits)


Schedule = Calendar | Interval


def parse_schedule(text: str, time_zone: str | None = None) -> Schedule:
    """A `TZ=` or `CRON_TZ=` prefix goes before `time_zone`; with neither, the zone is UTC. Raises CronError."""
    if text.startswith(("TZ=", "CRON_TZ=")):
        time_zone, _, rest = text.partition("=")[2].partition(" ")
        text = rest.strip()
    try:
        zone = load_zone(time_zone or "UTC")
    except CronError as error:
        raise CronError(f"provided bad location {time_zone}: {error}") from None
    if text.startswith("@every "):
        return _parse_interval(text)
    if text.startswith("@") and text not in _DESCRIPTORS:
        raise CronError(f"unrecognized descriptor: {text}")
    words = _DESCRIPTORS.get(text, text).split()
    if len(words) != len(_UNITS):
        raise CronError(f"expected exactly {len(_UNITS)} fields, found {len(words)}: {plain(words)}")
    minutes, hours, days, months, weekdays = map(_parse_field, words, _UNITS)
    return Calendar(minutes, hours, days, months, weekdays, zone)


def load_zone(name: str) -> tzinfo:
    """By its IANA name. The server's own zone, `Local`, is UTC."""
    if name in ("UTC", "Local"):
        return UTC
    if ".." in name or name.startswith(("/", "\\")):
        raise CronError("time: invalid location name")
    try:
        return ZoneInfo(name)
    except IsADirectoryError:
        raise CronError("is a directory") from None
    except (ZoneInfoNotFoundError, ValueError, OSError, ImportError, TypeError, RecursionError):
        # The last three come from looking a strange name up as a package inside tzdata.
        raise CronError(f"unknown time zone {name}") from None


def _parse_interval(text: str) -> Interval:
    try:
        return Interval(max(int(parse_duration(text.removeprefix("@every "))), 1))
    except ValueError as error:
        raise CronError(f"failed to parse duration {text}: {error}") from None


def _parse_field(word: str, unit: _Unit) -> _Field:
    terms = [_parse_term(term, unit) for term in dict.fromkeys(word.split(",")) if term]
    return _Field(frozenset(value for term in terms for value in term.values), any(term.starred for term in terms))


def _parse_term(term: str, unit: _Unit) -> _Field:
    span, *steps = term.split("/")
    first, *others = span.split("-")
    starred = first in ("*", "?")
    start, end = (unit.low, unit.high) if starred else (_value(first, unit),) * 2
    if others and not starred:
        if len(others) > 1:
            raise CronError(f"too many hyphens: {term}")
        end = _value(others[0], unit)
    if len(steps) > 1:
        raise CronError(f"too many slashes: {term}")
    step = _number(steps[0]) if steps else 1
    if steps and not others:
        end = unit.high
    if start < unit.low:
        raise CronError(f"beginning of range ({start}) below minimum ({unit.low}): {term}")
    if end > unit.high:
        raise CronError(f"end of range ({end}) above maximum ({unit.high}): {term}")
    if start > end:
        raise CronError(f"beginning of range ({start}) beyond end of range ({end}): {term}")
    if not step:
        raise CronError(f"step of range should be a positive number: {term}")
    return _Field(frozenset(range(start, end + 1, step)), starred and step == 1)


def _value(text: str, unit: _Unit) -> int:
    return unit.low + unit.names.index(text.lower()) if text.lower() in unit.names else _number(text)


def _number(text: str) -> int:
    try:
        number = parse_int(text)
    except ValueError as error:
        raise CronError(f"failed to parse int from {text}: strconv.Atoi: {error}") from None
    if number < 0:
        raise CronError(f"negative number ({number}) not allowed: {text}")
    return number
