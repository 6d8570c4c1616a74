"""Events are written a little later and give way to other work. One that is refused is dropped."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from typing import Generic, TypeVar

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.rest.client import Client
from ...registry.rest.records import key_for
from .context import ControllerContext

N = TypeVar("N")

_BACKLOG = 100_000
_BATCH = 32
_WRITES_BETWEEN_BATCHES = 1024


class EventQueue(ABC, Generic[N]):
    """What waits is a note, which costs its controller next to nothing. It becomes an Event when its turn comes."""

    resource = "events"
    repeated: tuple[str, ...]  # the fields that are patched in an Event that exists

    def __init__(self, context: ControllerContext, client: Client, component: str) -> None:
        self.context = context
        self.component = component
        self._client = client
        self._pending: deque[N] = deque()
        self._writing = False
        self._last_stamp = 0

    @abstractmethod
    def event_for(self, note: N) -> Object | None:
        """None if it is not to be written."""

    def add(self, note: N) -> None:
        """Call it within a sync."""
        if len(self._pending) < _BACKLOG:
            self._pending.append(note)
        if not self._writing:
            self._writing = True
            self._write_later()

    def forget(self) -> None:
        self._pending.clear()

    def new_name(self, about: Object, moment: float) -> str:
        self._last_stamp = max(self._last_stamp + 1, int(moment * 1e9))
        return f"{about['name'][:236].rstrip('.-')}.{self._last_stamp:x}"

    def _write_later(self) -> None:
        self.context.defer(_WRITES_BETWEEN_BATCHES, lambda: self.context.start_worker(self._write_batch()))

    async def _write_batch(self) -> None:
        batch: dict[str, Object] = {}  # the latest state of each
        try:
            while self._pending and len(batch) < _BATCH:
                if event := self.event_for(self._pending.popleft()):
                    batch[key_for(event)] = event
            await asyncio.gather(*map(self._write, batch, batch.values()))
        finally:
            self._writing = bool(self._pending)
            if self._writing:
                self._write_later()

    async def _write(self, key: str, event: Object) -> None:
        await self.context.take_turn()
        with suppress(ApiError):
            if self.context.log.get("events", key):
                meta, changes = event["metadata"], {name: event[name] for name in self.repeated}
                await self._client.patch(self.resource, meta["namespace"], meta["name"], changes)
            else:
                await self._client.submit(self.resource, event)
