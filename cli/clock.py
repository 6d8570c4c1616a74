"""`kubesim clock` and `kubesim settle`."""

import re

from cyclopts import App

from ..registry.gocompat.times import format_time
from .console import CommandError, working
from .remote import Remote

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "": 1}
_PART = r"([0-9]{1,12}(?:\.[0-9]+)?)([dhms]|$)"

clock = App(name="clock", help="Read or move the running server's clock.")


@clock.default
@clock.command
def now(*, remote: Remote | None = None) -> None:
    """Print the cluster's time."""
    print(format_time(int((remote or Remote()).call("now"))))


@clock.command
def advance(duration: str, /, *, remote: Remote | None = None) -> None:
    """Move the clock forward, with every timer on the way fired in order, and print the new time.

    Parameters
    ----------
    duration
        Seconds, or such as 90s, 1h30m or 2d.
    """
    if not re.fullmatch(f"(?:{_PART})+", duration):
        raise CommandError(f"{duration!r} is not a duration; write seconds, or such as 90s, 1h30m or 2d")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, duration))
    with working("advancing the clock"):
        (remote or Remote()).call("advance", seconds=seconds)
    now(remote=remote)


def settle(*, timeout: float = 60, remote: Remote | None = None) -> None:
    """Wait until no controller of the running server has work that is due.

    Parameters
    ----------
    timeout
        After this many seconds, name the busy controllers and exit with 1.
    """
    with working("waiting for the controllers"):
        (remote or Remote()).call("settle", timeout=timeout)
