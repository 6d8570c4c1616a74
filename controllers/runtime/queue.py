"""A controller's keys that need work. A key waits once however often it is added, and is never synced twice at once."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from ...registry.meta.clock import Timer
from ...registry.meta.errors import ApiError
from .context import ControllerContext

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_logger = logging.getLogger("kubesim")
_current: ContextVar[tuple[Any, Hashable]] = ContextVar("sync")  # its key, and the key's intent when it began

_PROMPT_RETRIES = 3
_FIRST_DELAY = 0.25
_LARGE = 64
_BATCH = 64
_RUNAWAY_PAUSE = 0.05  # for each write: about the rate limit of a real controller's client


class Interrupted(Exception):
    """Ends a long sync whose work is no longer wanted. The key is synced again."""


class WorkQueue(ABC, Generic[K]):
    concurrency = 16  # keys synced at once, whose writes then share commits
    longest_delay = 1000.0  # seconds before a refused sync is tried again

    def __init__(self, context: ControllerContext, name: str) -> None:
        self.context = context
        self.name = name
        self.clock = context.clock
        self._waiting: OrderedDict[K, None] = OrderedDict()
        self._held: dict[K, bool] = {}  # in a sync or resting after one, and whether it has been added again
        self._resting: set[K] = set()
        self._timers: dict[K, Timer] = {}
        self._failures: dict[K, int] = {}
        self._workers = 0

    @abstractmethod
    async def sync(self, key: K) -> None:
        """Bring about what the key's object asks for. After an ApiError it runs again, later each time."""

    def size(self, key: K) -> int:
        """How many objects the key stands for, such as its replicas. A large one is synced less often under load."""
        return 0

    def intent(self, key: K) -> Hashable:
        """What the key's object asks for, such as its generation. A change cuts short the sync under way."""
        return None

    def enqueue(self, key: K) -> None:
        if key in self._held:
            self._held[key] = True
        else:
            self._waiting[key] = None
            self._add_worker()

    def enqueue_urgently(self, key: K) -> None:
        """Without the rest that a large key has between syncs."""
        self.enqueue(key)
        self._end_rest(key)

    def enqueue_at(self, key: K, moment: float) -> None:
        """The earliest moment wins. Any sync of the key cancels it, so each sync asks anew."""
        if key in self._timers:
            if self._timers[key].due <= moment:
                return
            self._timers[key].cancel()
        self._timers[key] = self.clock.call_at(moment, partial(self.enqueue, key))

    def enqueue_after(self, key: K, seconds: float) -> None:
        self.enqueue_at(key, self.clock.now() + seconds)

    async def each(
        self, items: Iterable[T], write: Callable[[T], Awaitable[object]], *, slow_start: bool = True
    ) -> None:
        """Within a sync, write many objects side by side. The first refusal ends the batches, which start small.

        Raises Interrupted between batches, if the controllers are to pause or the key's intent has changed.
        """

        async def one(item: T) -> None:
            await self.context.take_turn()
            await write(item)

        key, intent = _current.get()
        left, count = iter(list(items)), 1 if slow_start else _BATCH
        while batch := list(islice(left, count)):
            if self.context.pauses or self.intent(key) != intent:
                raise Interrupted
            count = min(2 * count, _BATCH)
            await self._spend(key, 0, len(batch))
            for result in await asyncio.gather(*map(one, batch), return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result

    def retry_failed(self) -> None:
        for key in self._failures:
            self.enqueue(key)

    def hasten(self) -> None:
        """Someone is settling, and may have just removed the cause of a wait."""
        self.retry_failed()

    def resume(self) -> None:
        """After a pause, in which any object may have been replaced."""
        self.retry_failed()
        self._failures.clear()
        for _ in range(min(len(self._waiting), self.concurrency)):
            self._add_worker()

    def _add_worker(self) -> None:
        if self._workers < min(self.concurrency, len(self._waiting) + len(self._held)) and not self.context.pauses:
            self._workers += 1
            self.context.start_worker(self._work())

    async def _work(self) -> None:
        try:
            while True:
                await self.context.take_turn()
                if not self._waiting or self.context.pauses:
                    return
                await self._process(self._waiting.popitem(last=False)[0])
        finally:
            self._workers -= 1

    async def _process(self, key: K) -> None:
        self._held[key] = False
        _current.set((key, intent := self.intent(key)))
        if timer := self._timers.pop(key, None):
            timer.cancel()
        size = 0
        try:
            size = self.size(key)
            await self._spend(key, size, 1)
            await self.sync(key)
        except Interrupted:
            self.enqueue(key)
        except Exception as error:
            self._retry(key, error)
        else:
            self._failures.pop(key, None)
        if size < _LARGE or self.intent(key) != intent:
            self._release(key)
        else:
            # A sync reads all of the key's objects. One for each few of their changes would be quadratic.
            self._resting.add(key)
            self.rest(size, partial(self._end_rest, key))

    def rest(self, size: int, end: Callable[[], None]) -> None:
        """Call `end` when a large key may be synced again."""
        self.context.defer(size // 2, end)

    async def _spend(self, key: Hashable, size: int, amount: int) -> None:
        if self.context.effort.spend((self.name, key), size, amount):
            self.context.progress.set()
            if not self.context.pauses:
                await asyncio.sleep(_RUNAWAY_PAUSE * amount)

    def _end_rest(self, key: K) -> None:
        if key in self._resting:
            self._resting.remove(key)
            self._release(key)

    def _release(self, key: K) -> None:
        if self._held.pop(key):
            self.enqueue(key)

    def _retry(self, key: K, error: Exception) -> None:
        failures = self._failures[key] = self._failures.get(key, 0) + 1
        if not isinstance(error, ApiError):
            _logger.error("the controller %s failed on %s", self.name, key, exc_info=error)
        elif error.code == 409 and failures <= _PROMPT_RETRIES:
            self.enqueue(key)
            return
        elif failures <= _PROMPT_RETRIES:
            # What it lacks, such as a new namespace's service account, may be another controller's next write.
            self.context.defer(_BATCH**failures, partial(self.enqueue, key))
            return
        doublings = min(max(failures - _PROMPT_RETRIES - 1, 0), 20)
        self.enqueue_after(key, min(_FIRST_DELAY * 2**doublings, self.longest_delay))
