"""A cluster's clock. It runs with the wall clock, and a test can move it forward."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Callable

from ..gocompat.times import format_time


class Timer:
    __slots__ = ("callback", "due")

    def __init__(self, due: float, callback: Callable[[], object]) -> None:
        self.due = due
        self.callback: Callable[[], object] | None = callback

    def cancel(self) -> None:
        self.callback = None


class Clock:
    def __init__(self) -> None:
        self.offset = 0.0  # seconds ahead of the wall clock
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        self._alarm: asyncio.TimerHandle | None = None

    def now(self) -> float:
        return time.time() + self.offset

    def timestamp(self) -> str:
        return format_time(int(self.now()))

    def call_at(self, due: float, callback: Callable[[], object]) -> Timer:
        """Call back on the event loop once this clock reaches `due`, by running or by being moved."""
        timer = Timer(due, callback)
        heapq.heappush(self._timers, (due, next(self._order), timer))
        if self._timers[0][2] is timer:
            self._set_alarm()
        return timer

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self.call_at(self.now() + seconds, callback)

    def next_due(self) -> float | None:
        while self._timers and self._timers[0][2].callback is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def move_to(self, moment: float) -> None:
        """Jump forward, never back, and fire the timers that are then due."""
        self.offset += max(0.0, moment - self.now())
        self.fire_due(moment)

    def fire_due(self, at_least: float = 0.0) -> None:
        now = max(self.now(), at_least)
        while (due := self.next_due()) is not None and due <= now:
            callback = heapq.heappop(self._timers)[2].callback
            if callback:
                callback()
        self._set_alarm()

    def stop(self) -> None:
        self._timers.clear()
        self._set_alarm()

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        due = self.next_due()
        if due is None:
            self._alarm = None
        else:
            # An event loop counts in milliseconds, and would spin until a shorter wait is over.
            self._alarm = asyncio.get_running_loop().call_later(max(due - self.now(), 0.001), self.fire_due)
