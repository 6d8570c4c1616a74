"""What one cluster's controllers share: their turns on the event loop, and knowing when all are at rest."""

import asyncio
import heapq
import itertools
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

from ...registry.catalog.catalog import Catalog
from ...registry.meta.clock import Clock
from ...registry.rest.informer import InformerFactory
from ...storage.log import Log

Item = tuple[str, Hashable]  # a controller's name, and one of its keys

_WRITERS_PER_TURN = 8
_SPARE_SYNCS = 100
_SYNCS_PER_OBJECT = 20


class ControllerContext:
    def __init__(self, log: Log, clock: Clock, catalog: Catalog, informer: InformerFactory) -> None:
        self.log = log
        self.clock = clock
        self.catalog = catalog
        self.informer = informer
        self.first_revision = log.revision  # what came before it is from a data file
        self.pauses = 0
        self.advancing_to = 0.0  # where the clock is being moved, so that a repeat that changes nothing can be skipped
        self.workers: set[asyncio.Task[None]] = set()
        self.effort = Effort(log)
        self.progress = asyncio.Event()  # set when the last worker ends, or a key runs away
        self._deferred: list[tuple[int, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._admitted = 0  # to this turn of the event loop
        self._line: deque[asyncio.Future[None]] = deque()

    @property
    def is_settling(self) -> bool:
        return self.effort.watchers > 0

    def start_worker(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.workers.add(task)
        task.add_done_callback(self._worker_ended)

    def _worker_ended(self, task: asyncio.Task[None]) -> None:
        self.workers.discard(task)
        if not self.workers and not task.cancelled():
            due, self._deferred = sorted(self._deferred), []
            for _, _, callback in due:
                callback()
        if not self.workers:
            self.effort.rest()
            self.progress.set()

    async def cancel(self) -> None:
        while self.workers:
            for task in self.workers:
                task.cancel()
            await asyncio.wait(self.workers)

    def defer(self, writes: int, callback: Callable[[], object]) -> None:
        """From a worker: call back once the cluster has seen that many more writes, or no worker is left."""
        heapq.heappush(self._deferred, (self.log.revision + writes, next(self._order), callback))

    async def take_turn(self) -> None:
        """Only a few get to work in each turn of the event loop, so that requests get through."""
        while self._deferred and self._deferred[0][0] <= self.log.revision:
            heapq.heappop(self._deferred)[2]()
        loop = asyncio.get_running_loop()
        if self._admitted == _WRITERS_PER_TURN:
            self._line.append(loop.create_future())
            await self._line[-1]
            return
        if not self._admitted:
            loop.call_soon(self._next_turn)
        self._admitted += 1

    def _next_turn(self) -> None:
        self._admitted = 0
        while self._line and self._admitted < _WRITERS_PER_TURN:
            if not (waiter := self._line.popleft()).cancelled():
                waiter.set_result(None)
                self._admitted += 1
        if self._admitted:
            asyncio.get_running_loop().call_soon(self._next_turn)


class Effort:
    """The work done on each key since the controllers were last at rest, which tells a fight from a big job."""

    def __init__(self, log: Log) -> None:
        self.spent: Counter[Item] = Counter()
        self.runaway: Item | None = None
        self.watchers = 0  # while someone is settling, a short rest does not clear the count
        self._log = log
        self._sizes: dict[Item, int] = {}
        self._allowance = 0

    def spend(self, item: Item, size: int, amount: int) -> bool:
        """Whether the key has now had more work than everything in the cluster can explain."""
        if not self.spent:
            self._allowance = _SPARE_SYNCS + sum(map(self._log.count, self._log.resources()))
        if size > (known := self._sizes.get(item, 0)):
            self._allowance += (size - known) * _SYNCS_PER_OBJECT
            self._sizes[item] = size
        self.spent[item] += amount
        if self.spent[item] > self._allowance:
            self.runaway = item
        return self.spent[item] > self._allowance

    def rest(self) -> None:
        if not self.watchers:
            self.spent.clear()
            self._sizes.clear()
            self.runaway = None
