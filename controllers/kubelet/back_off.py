"""The pause before a container is tried again: none at first, and then ten seconds, doubling up to five minutes."""

import math
from collections.abc import Callable

from ...registry.meta.clock import Clock, Timer

_FIRST, _LONGEST = 10, 300
_FORGIVEN_AFTER = 2 * _LONGEST


class BackOff:
    def __init__(self, wake: Callable[[], None], tries: int = 0) -> None:
        self._wake = wake
        self._tries = tries
        self._timer: Timer | None = None
        self.is_waiting = False

    @property
    def seconds(self) -> int:
        """Of the pause that `begin` has begun."""
        return int(min(_FIRST * 2 ** min(self._tries - 2, 10), _LONGEST)) if self._tries > 1 else 0

    def begin(self, clock: Clock, *, since: float | None = None, lasted: float = 0, at_least: int = 1) -> None:
        """After a try that `lasted` so long. It counts from a whole second, as the status gives that moment."""
        self._tries = max(1 if lasted > _FORGIVEN_AFTER else self._tries + 1, at_least)
        due = (math.floor(clock.now()) if since is None else since) + self.seconds
        if due > clock.now():
            self.is_waiting, self._timer = True, clock.call_at(due, self._end)

    def reset(self) -> None:
        self._tries, self.is_waiting = 0, False
        if self._timer:
            self._timer.cancel()

    def _end(self) -> None:
        self.is_waiting = False
        self._wake()
