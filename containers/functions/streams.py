"""A function's standard streams, as binary files."""

import io
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

from ..runtime import Reader, Writer
from .bridge import Bridge


class Input(io.RawIOBase):
    def __init__(self, bridge: Bridge, reader: Reader | None) -> None:
        self._bridge, self._reader = bridge, reader
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread and self._reader:
            self._unread = memoryview(self._bridge.rest(self._reader))
            if not self._unread:
                self._reader = None
        count = min(len(buffer), len(self._unread))
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count


class Output(io.RawIOBase):
    """It has no buffer. What is written after the container's end is dropped."""

    def __init__(self, bridge: Bridge, writer: Writer) -> None:
        self._bridge, self._writer = bridge, writer

    def writable(self) -> bool:
        return True

    def write(self, buffer: Any) -> int:
        if data := memoryview(buffer).tobytes():
            with suppress(CancelledError):
                self._bridge.ask(partial(self._writer, data))
        return len(data)
