"""What one cluster's functions share: its clock, their ports, and the exceptions that the test has yet to see."""

import asyncio
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from .activity import Activity, Spawn
from .ports import PortListener, Ports

MAX_RUNNING = 500

# Set on a function's thread. Its calls to the cluster carry it to the event loop.
caller: ContextVar[Activity | None] = ContextVar("caller", default=None)


class Timer(Protocol):
    def cancel(self) -> None: ...


class Running(Protocol):
    title: str
    activity: Activity

    async def stop(self) -> None: ...


class FunctionHost:
    def __init__(
        self,
        call_later: Callable[[float, Callable[[], object]], Timer],
        spawn: Spawn,
        port_listeners: list[PortListener],
        report_at_close: Callable[[BaseException], None],
    ) -> None:
        self.call_later, self.spawn = call_later, spawn
        self.ports = Ports(port_listeners)
        self.running: set[Running] = set()  # until its thread ends
        self._alarms: list[Callable[[], None]] = []
        self._failure: BaseException | None = None
        self._seen: set[object] = set()  # the origins of those that were taken
        self._report_at_close = report_at_close

    def busy(self) -> list[str]:
        return sorted(run.title for run in self.running if run.activity.is_busy)

    def fail(self, error: BaseException) -> None:
        """Only the first is kept: the others are often the same one, after each restart."""
        if self._failure is None:
            self._failure = error
        for alarm in self._alarms:
            alarm()

    @contextmanager
    def on_failure(self, alarm: Callable[[], None]) -> Iterator[None]:
        """It is called at once for one that has not been taken yet."""
        self._alarms.append(alarm)
        try:
            if self._failure is not None:
                alarm()
            yield
        finally:
            self._alarms.remove(alarm)

    def take_failure(self) -> BaseException | None:
        failure, self._failure = self._failure, None
        if failure is not None:
            self._seen.add(_origin(failure))
        return failure

    async def close(self) -> None:
        await asyncio.gather(*(run.stop() for run in self.running))
        if self._failure is not None and _origin(self._failure) not in self._seen:
            self._report_at_close(self._failure)


def _origin(error: BaseException) -> object:
    """The same for the exception that a function raises again after each restart."""
    return type(error), *[(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][-1:]
