"""Between a function's threads and the event loop: its requests go one way, and the order to stop the other."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from .activity import Activity
from .signals import Killed, Terminated

T = TypeVar("T")


class Bridge:
    def __init__(self, activity: Activity, thread: threading.Thread) -> None:
        self.has_ended = False
        self._activity, self._thread = activity, thread
        self._loop = asyncio.get_running_loop()
        self._requests: dict[asyncio.Task[Any], bool] = {}  # and whether each is a rest
        self._told_to_stop = False
        self._stops: list[type[SystemExit]] = [Killed, Terminated]  # what its own thread has yet to get

    # On the function's threads

    @property
    def on_own_thread(self) -> bool:
        """And not on one that the function has started."""
        return threading.current_thread() is self._thread

    @property
    def must_stop(self) -> bool:
        """Like a signal, Terminated reaches the function once, so that it can take its time to shut down."""
        return self.has_ended or (self.on_own_thread and self.has_unheard_stop)

    @property
    def has_unheard_stop(self) -> bool:
        return self._told_to_stop and Terminated in self._stops

    def next_stop(self) -> SystemExit:
        if not self.on_own_thread:
            return Terminated()
        if not self._stops:
            threading.Event().wait()  # it swallows whatever is raised, and would spin
        return self._stops.pop()()

    def ask(self, work: Callable[[], Awaitable[T]]) -> T:
        """Raises CancelledError once the container has ended."""
        if self.has_ended:
            raise CancelledError
        return asyncio.run_coroutine_threadsafe(self._serve(work), self._loop).result()

    def call(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            return self.ask(work)
        except CancelledError:
            raise self.next_stop() from None

    def rest(self, until: Callable[[], Awaitable[T]]) -> T:
        """Settling does not wait for the function meanwhile."""
        is_own = self.on_own_thread
        heeds = not is_own or Terminated in self._stops
        return self.call(lambda: self._rest(until, is_own=is_own, heeds=heeds))

    # On the event loop

    def terminate(self) -> None:
        if not self._told_to_stop and not self.has_ended:
            self._told_to_stop = True
            self._activity.resume()
            for task, is_rest in self._requests.items():
                if is_rest:
                    task.cancel()

    def end(self) -> None:
        self.has_ended = True
        for task in self._requests:
            task.cancel()

    async def _serve(self, work: Callable[[], Awaitable[T]]) -> T:
        if self.has_ended:
            raise asyncio.CancelledError
        self._requests[task := _current_task()] = False
        try:
            return await work()
        finally:
            del self._requests[task]

    async def _rest(self, until: Callable[[], Awaitable[T]], *, is_own: bool, heeds: bool) -> T:
        if self._told_to_stop and heeds:
            raise asyncio.CancelledError
        self._requests[_current_task()] = True
        if not is_own:
            return await until()
        with self._activity.resting():
            return await until()


def _current_task() -> asyncio.Task[Any]:
    task = asyncio.current_task()
    assert task
    return task
