"""A container's standard streams: its output goes to its log and to whoever is attached."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...containers.runtime import Process, Reader, Stdio
from ...registry.kinds.core.container_logs import RunLog
from ...registry.meta.objects import Object

_INPUT_CHUNKS = 16  # that may wait for the container to read them


class Console:
    def __init__(self, spec: Object, log: RunLog) -> None:
        self._spec, self._log = spec, log
        self._clients: list[Stdio] = []
        self._input: asyncio.Queue[bytes] = asyncio.Queue(_INPUT_CHUNKS)
        self._is_closed = False
        self.stdio = Stdio(
            self._stdout, self._stderr, self._read if spec.get("stdin") else None, spec.get("tty", False)
        )

    def attach(self, process: Process, client: Stdio) -> "Attachment":
        self._clients.append(client)
        feeding = asyncio.create_task(self._feed(client.stdin)) if client.stdin and self.stdio.stdin else None

        def detach() -> None:
            self._clients = [other for other in self._clients if other is not client]
            if feeding:
                feeding.cancel()
                self._input_ended()

        return Attachment(process, detach)

    async def _feed(self, read: Reader) -> None:
        with suppress(ConnectionError):
            while data := await read():
                await self._input.put(data)
        self._input_ended()

    def _input_ended(self) -> None:
        if self._spec.get("stdinOnce"):
            self._is_closed = True
            with suppress(asyncio.QueueFull):  # then nobody is waiting
                self._input.put_nowait(b"")

    async def _read(self) -> bytes:
        return b"" if self._is_closed and self._input.empty() else await self._input.get()

    async def _stdout(self, data: bytes) -> None:
        self._log.write(data)
        for client in self._clients:
            with suppress(ConnectionError):
                await client.stdout(data)

    async def _stderr(self, data: bytes) -> None:
        self._log.write(data)
        for client in self._clients:
            with suppress(ConnectionError):
                await client.stderr(data)


class Attachment:
    def __init__(self, process: Process, detach: Callable[[], None]) -> None:
        self.exited = asyncio.shield(process.exited)
        self.resize = process.resize
        self.detach = detach
