"""Whether a function is at work, which is what settling waits for."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

Spawn = Callable[[Coroutine[Any, Any, object]], None]  # starts a task that settling waits for

# A server waits for its clients in ways that cannot be seen. Once woken, it gets this long to end or to rest again.
_SERVER_SECONDS = 1.0


class Activity:
    def __init__(self, spawn: Spawn) -> None:
        self._spawn = spawn
        self._at_rest: asyncio.Event | None = None
        self._serves = self._has_ended = False

    @property
    def is_busy(self) -> bool:
        return self._at_rest is not None

    async def until_rest(self) -> None:
        if self._at_rest:
            await self._at_rest.wait()

    def resume(self) -> None:
        if self._at_rest is None and not self._has_ended:
            self._at_rest = asyncio.Event()
            self._spawn(self._hold(self._at_rest))

    def rest(self) -> None:
        if self._at_rest:
            self._at_rest.set()
            self._at_rest = None

    @contextmanager
    def resting(self) -> Iterator[None]:
        was_busy = self.is_busy
        self.rest()
        try:
            yield
        finally:
            if was_busy:
                self.resume()

    def end(self) -> None:
        self._has_ended = True
        self.rest()

    def serve(self) -> None:
        self._serves = True
        self.rest()

    async def _hold(self, at_rest: asyncio.Event) -> None:
        try:
            await asyncio.wait_for(at_rest.wait(), _SERVER_SECONDS if self._serves else None)
        except TimeoutError:
            if at_rest is self._at_rest:
                self.rest()
