"""The system calls that Python's library lacks."""

import ctypes
import os
import signal
import sys
from contextlib import suppress

IPC, NETWORK = 0x8000000, 0x40000000
_SET_PARENT_DEATH_SIGNAL, _DROP_CAPABILITY, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 1, 24, 36, 38

_libc = ctypes.CDLL(None, use_errno=True)


def unshare(kinds: int) -> None:
    _check(_libc.unshare(kinds))


def enter(namespace: int) -> None:
    _check(_libc.setns(namespace, 0))


def adopt_orphans() -> None:
    """So that a program which makes itself a daemon can still be found."""
    _control(_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _control(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def children_of(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children") as listing:
                found += map(int, listing.read().split())
    return found


def capabilities_lacked_by(pid: int) -> list[int]:
    with open(f"/proc/{pid}/status") as status, open("/proc/sys/kernel/cap_last_cap") as last:
        held = next(int(line.split()[1], 16) for line in status if line.startswith("CapPrm:"))
        return [number for number in range(int(last.read()) + 1) if not held >> number & 1]


def give_up(capabilities: list[int]) -> None:
    """For good, from the next exec on."""
    for number in capabilities:
        _control(_DROP_CAPABILITY, number)
    _control(_SET_NO_NEW_PRIVILEGES, 1)


def _control(option: int, value: int) -> None:
    if sys.platform == "linux":
        _check(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
