"""Timestamps and durations."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...gocompat.times import format_time, parse_exact_duration
from ..errors import EvalError
from ..functions import Overload, declare
from ..values import SECOND, Duration, Timestamp, checked_int, zone_offset

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 1024  # of a time's text; reading a longer one would be slow, and is not paid for

_CALENDAR: dict[str, Callable[[datetime], int]] = {
    "getFullYear": lambda moment: moment.year,
    "getMonth": lambda moment: moment.month - 1,
    "getDayOfYear": lambda moment: moment.timetuple().tm_yday - 1,
    "getDayOfMonth": lambda moment: moment.day - 1,
    "getDate": lambda moment: moment.day,
    "getDayOfWeek": lambda moment: moment.isoweekday() % 7,
    "getHours": lambda moment: moment.hour,
    "getMinutes": lambda moment: moment.minute,
    "getSeconds": lambda moment: moment.second,
    "getMilliseconds": lambda moment: moment.microsecond // 1000,
}
_SPANS = {"getHours": 3600 * SECOND, "getMinutes": 60 * SECOND, "getSeconds": SECOND, "getMilliseconds": 10**6}


def parse_timestamp(text: str) -> Timestamp:
    try:
        return Timestamp.parse(text[:_LONGEST])
    except ValueError:
        raise EvalError(f"type conversion error from 'string' to '{Timestamp.kind}'") from None


def parse_duration(text: str) -> Duration:
    try:
        return Duration(parse_exact_duration(text if len(text) <= _LONGEST else ""))
    except ValueError:
        raise EvalError(f"type conversion error from 'string' to '{Duration.kind}'") from None


def format_timestamp(moment: Timestamp) -> str:
    seconds, nanos = divmod(moment.nanos, SECOND)
    hours, minutes = divmod(abs(moment.offset) // 60, 60)
    zone = f"{'-' if moment.offset < 0 else '+'}{hours:02}:{minutes:02}" if moment.offset else "Z"
    return format_time(seconds + moment.offset)[:-1] + f".{nanos:09}".rstrip("0").removesuffix(".") + zone


def _zone(name: str) -> tzinfo:
    try:
        offset = zone_offset(name)
        return ZoneInfo(name[:64] or "UTC") if offset is None else timezone(timedelta(seconds=offset))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise EvalError(f"unknown time zone {name[:_LONGEST]}") from None


def _calendar(name: str, read: Callable[[datetime], int]) -> Iterator[Overload]:
    def run(moment: Timestamp, zone: str = "UTC") -> int:
        try:
            return read((_EPOCH + timedelta(microseconds=moment.nanos // 1000)).astimezone(_zone(zone)))
        except OverflowError:
            raise EvalError("timestamp overflow") from None

    yield declare(f"timestamp .{name}() -> int", run)
    yield declare(f"timestamp .{name}(string) -> int", run)


def _span(name: str, unit: int) -> Overload:
    return declare(f"duration .{name}() -> int", lambda span: abs(span.nanos) // unit * (-1 if span.nanos < 0 else 1))


def _shift(moment: Timestamp, nanos: int) -> Timestamp:
    return Timestamp(moment.nanos + nanos, moment.offset)


def _difference(left: Timestamp | Duration, right: Timestamp | Duration) -> Duration:
    return Duration(checked_int(left.nanos - right.nanos))


OVERLOADS = [
    declare("timestamp(string) -> timestamp", parse_timestamp),
    declare("timestamp(int) -> timestamp", lambda seconds: Timestamp(seconds * SECOND)),
    declare("duration(string) -> duration", parse_duration),
    declare("_+_(timestamp, duration) -> timestamp", lambda moment, span: _shift(moment, span.nanos)),
    declare("_+_(duration, timestamp) -> timestamp", lambda span, moment: _shift(moment, span.nanos)),
    declare("_+_(duration, duration) -> duration", lambda left, right: Duration(checked_int(left.nanos + right.nanos))),
    declare("_-_(timestamp, duration) -> timestamp", lambda moment, span: _shift(moment, -span.nanos)),
    declare("_-_(timestamp, timestamp) -> duration", _difference),
    declare("_-_(duration, duration) -> duration", _difference),
    *(overload for name, read in _CALENDAR.items() for overload in _calendar(name, read)),
    *(_span(name, unit) for name, unit in _SPANS.items()),
]
