"""Times and durations, read and printed as Go does. Times are seconds since the epoch."""

import calendar
import re
import time
from bisect import bisect
from datetime import date
from fractions import Fraction
from functools import lru_cache

from .text import quote

ZERO_TIME = -62135596800  # Go's unset time, 0001-01-01, which is null in JSON

_LAYOUT = "2006-01-02T15:04:05{}Z07:00"
# Each part of the layout: how Go's errors name it, what it matches, and its name and range if it has one.
_PARTS = [
    ("2006", "[0-9]{4}", None),
    ("-", "-", None),
    ("01", "[0-9]{2}", ("month", 1, 12)),
    ("-", "-", None),
    ("02", "[0-9]{2}", None),
    ("T", "T", None),
    ("15", "[0-9]{1,2}", ("hour", 0, 23)),
    (":", ":", None),
    ("04", "[0-9]{2}", ("minute", 0, 59)),
    (":", ":", None),
    ("05", "[0-9]{2}", ("second", 0, 59)),
]
_ZONE = ("Z07:00", "Z|[-+][0-9]{2}:[0-9]{2}", None)
_TIME_PARTS = [*_PARTS, ("", "(?:[.,][0-9]+)?", None), _ZONE]
_MICROTIME_PARTS = [*_PARTS, (".000000", "[.,][0-9]{6}", None), _ZONE]
_USUAL = re.compile(r"(\d{4})-(\d\d)-(\d\d)T([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(\.\d{6})?Z", re.ASCII)
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146097

_SECOND = 10**9
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6}
_UNITS |= {"s": _SECOND, "m": 60 * _SECOND, "h": 3600 * _SECOND}
_DURATION_TERM = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")

_AGE_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "y": 365 * 86400}
# Below each limit in seconds, an age shows the units at the same place.
_AGE_LIMITS = (120, 600, 3 * 3600, 8 * 3600, 48 * 3600, 8 * 86400, 2 * 365 * 86400, 8 * 365 * 86400)
_AGE_FORMS = ("s", "ms", "m", "hm", "h", "dh", "d", "yd", "y")


@lru_cache(maxsize=16)
def format_time(seconds: float) -> str:
    year, month, day, hour, minute, second = time.gmtime(seconds // 1)[:6]
    return f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z"


def format_microtime(seconds: float) -> str:
    return format_exact_microtime(*divmod(round(seconds * 1e6), 10**6))


def format_exact_microtime(seconds: int, microseconds: int) -> str:
    return f"{format_time(seconds)[:-1]}.{microseconds:06}Z"


@lru_cache(maxsize=1024)
def parse_time(text: str) -> float:
    """An RFC 3339 time, with or without a fraction."""
    seconds, nanoseconds = parse_exact_time(text)
    return seconds + nanoseconds / _SECOND


def parse_exact_time(text: str, *, micro: bool = False) -> tuple[int, int]:
    """Seconds and nanoseconds. With `micro`, the fraction must have six digits."""
    if (match := _USUAL.fullmatch(text)) and (match[7] or not micro):
        *numbers, fraction = match.groups("")
        zone = "Z"
    else:
        *parts, fraction, zone = _split_time(text, micro)
        numbers = parts[::2]
    year, month, day, hour, minute, second = map(int, numbers)
    if not 1 <= month <= 12:
        raise _unreadable(text, ": month out of range")
    # Python has no year 0, but the calendar repeats every 400 years.
    if day < 1 or (day > 28 and day > calendar.monthrange(year or 400, month)[1]):
        raise _unreadable(text, ": day out of range")
    days = date(year or 400, month, day).toordinal() - _EPOCH_DAY - (0 if year else _DAYS_IN_400_YEARS)
    seconds = days * 86400 + hour * 3600 + minute * 60 + second - _zone_offset(text, zone)
    return seconds, int(fraction[1:10].ljust(9, "0"))


def _split_time(text: str, micro: bool) -> list[str]:
    rest, found = text, []
    for label, pattern, limits in _MICROTIME_PARTS if micro else _TIME_PARTS:
        match = re.match(pattern, rest)
        if not match:
            layout = _LAYOUT.format(".000000" if micro else "")
            raise _unreadable(text, f' as "{layout}": cannot parse {_quote_bytes(rest)} as "{label}"')
        if limits and not limits[1] <= int(match[0]) <= limits[2]:
            raise _unreadable(text, f": {limits[0]} out of range")
        found.append(match[0])
        rest = rest[match.end() :]
    if rest:
        raise _unreadable(text, f": extra text: {_quote_bytes(rest)}")
    return found


def _zone_offset(text: str, zone: str) -> int:
    if zone == "Z":
        return 0
    hours, minutes = int(zone[1:3]), int(zone[4:])
    if hours > 24 or minutes > 60:
        raise _unreadable(text, f": time zone offset {'minute' if minutes > 60 else 'hour'} out of range")
    return (hours * 3600 + minutes * 60) * (-1 if zone[0] == "-" else 1)


def _unreadable(text: str, why: str) -> ValueError:
    return ValueError(f"parsing time {_quote_bytes(text)}{why}")


def _quote_bytes(text: str) -> str:
    """Go's time package has its own way to quote: all that is not plain ASCII is shown as bytes."""
    data = text.encode(errors="replace")
    return '"' + "".join(quote(chr(byte))[1:-1] if 32 <= byte < 127 else f"\\x{byte:02x}" for byte in data) + '"'


def human_duration(seconds: float) -> str:
    """An age as kubectl shows it, to two or three significant figures."""
    whole = int(seconds)
    if whole < 0:
        return "0s" if whole == -1 else "<invalid>"
    units = _AGE_FORMS[bisect(_AGE_LIMITS, whole)]
    count, rest = divmod(whole, _AGE_UNITS[units[0]])
    more = rest // _AGE_UNITS[units[-1]]
    return f"{count}{units[0]}{more}{units[1]}" if more else f"{count}{units[0]}"


def parse_duration(text: str) -> float:
    """A duration such as `1h30m`, in seconds."""
    return parse_exact_duration(text) / _SECOND


def parse_exact_duration(text: str) -> int:
    """A duration in nanoseconds."""
    negative = text.startswith("-")
    terms = text[1:] if negative or text.startswith("+") else text
    if terms == "0":
        return 0
    total = position = 0
    while (match := _DURATION_TERM.match(terms, position)) and (position < len(terms) or not terms):
        whole, fraction, unit = match.groups("")
        if not (whole or fraction) or len(whole.lstrip("0")) > 19:
            raise ValueError(f"time: invalid duration {_quote_bytes(text)}")
        if unit not in _UNITS:
            fault = f"unknown unit {_quote_bytes(unit)}" if unit else "missing unit"
            raise ValueError(f"time: {fault} in duration {_quote_bytes(text)}")
        total += int(Fraction(f"0{whole.lstrip('0')}.{fraction[:18]}0") * _UNITS[unit])
        if total >= 2**63 + negative:
            raise ValueError(f"time: invalid duration {_quote_bytes(text)}")
        position = match.end()
    return -total if negative else total


def format_duration(seconds: float) -> str:
    """Go's `1h2m0.5s`."""
    sign, nanoseconds = "-" if seconds < 0 else "", round(abs(Fraction(seconds)) * _SECOND)
    if not nanoseconds:
        return "0s"
    for unit, digits in (("ns", 0), ("\u00b5s", 3), ("ms", 6)):
        if nanoseconds < 10 ** (digits + 3):
            return f"{sign}{_shifted(nanoseconds, digits)}{unit}"
    minutes, nanoseconds = divmod(nanoseconds, 60 * _SECOND)
    larger = f"{minutes // 60}h{minutes % 60}m" if minutes >= 60 else f"{minutes}m" if minutes else ""
    return f"{sign}{larger}{_shifted(nanoseconds, 9)}s"


def _shifted(amount: int, digits: int) -> str:
    whole, fraction = divmod(amount, 10**digits)
    return f"{whole}.{fraction:0{digits}}".rstrip("0") if fraction else str(whole)
