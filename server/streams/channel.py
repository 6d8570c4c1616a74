"""One of the byte streams that share a client's connection, whichever protocol carries it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from ...containers.runtime import Reader, Writer

CHUNK_BYTES = 32 * 1024
_BUFFERED_BYTES = 256 * 1024


class Channel(ABC):
    """The connection's reader waits while a channel is full, so a slow container slows its client down."""

    def __init__(self) -> None:
        self._received = bytearray()
        self._ended = False
        self._changed = asyncio.Event()

    async def read(self) -> bytes:
        """What arrived before the end can still be read after it."""
        while not (self._received or self._ended):
            await self._next_change()
        data = bytes(self._received)
        self._received.clear()
        self._changed.set()
        return data

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), CHUNK_BYTES):
            await self.send(data[start : start + CHUNK_BYTES])

    @abstractmethod
    async def send(self, data: bytes) -> None:
        """One frame. It is dropped if the client has gone."""

    async def feed(self, data: bytes) -> None:
        while len(self._received) >= _BUFFERED_BYTES and not self._ended:
            await self._next_change()
        if not self._ended:
            self._received += data
            self._changed.set()

    def end_input(self) -> None:
        self._ended = True
        self._changed.set()

    async def _next_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()


async def copy(read: Reader, write: Writer) -> None:
    while data := await read():
        await write(data)


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[asyncio.Task[None]]:
    """Runs `work` until the block ends."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()


async def first_of(*futures: asyncio.Future[Any], timeout: float | None = None) -> None:
    await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
