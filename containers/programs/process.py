"""A process of the launcher's, with its streams tied to the kubelet's."""

import asyncio
import io
import os
import signal
import termios
from contextlib import ExitStack, suppress

from ..launcher.client import Command, Launcher
from ..runtime import Reader, StartError, Stdio, Writer

_CHUNK = 2**16
_KILLED = 128 + signal.SIGKILL
_END_OF_INPUT = b"\x04"  # as typed


class Child:
    def __init__(self, launcher: Launcher, command: Command, stdio: Stdio) -> None:
        """Raises StartError."""
        self._launcher, self._tty = launcher, stdio.tty
        with ExitStack() as theirs, ExitStack() as ours:
            try:
                self._report, report = _own(ours, theirs, "r", *os.pipe())
                streams = (
                    self._open_terminal(stdio, ours, theirs) if stdio.tty else self._open_pipes(stdio, ours, theirs)
                )
                self.pid = launcher.spawn(command, stdio.tty, [report, *streams])
            except OSError as error:
                raise StartError(f'exec: "{command.argv[0]}": {str(error.strerror).lower()}') from None
            self._files = ours.pop_all()
        loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = loop.create_future()
        self.exited: asyncio.Future[int] = loop.create_future()
        self._attendant = loop.create_task(self._attend(stdio.stdin))

    @property
    def is_running(self) -> bool:
        return not (self._ended.done() or self._attendant.done())

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def resize(self, width: int, height: int) -> None:
        if self._tty and self.is_running:
            termios.tcsetwinsize(self._input, (height & 0xFFFF, width & 0xFFFF))

    async def abandon(self) -> None:
        """Kill it, and wait for its death but not for a reader of its output."""
        self.kill()
        await asyncio.wait([self._ended, self._attendant], return_when=asyncio.FIRST_COMPLETED)
        self._attendant.cancel()
        await asyncio.wait([self._attendant])

    def _signal(self, number: int) -> None:
        if self.is_running:
            self._launcher.signal(self.pid, number)

    def _open_terminal(self, stdio: Stdio, ours: ExitStack, theirs: ExitStack) -> list[int]:
        self._input, terminal = _own(ours, theirs, "r+", *os.openpty())
        self._outputs = [(self._input, stdio.stdout)]
        return [terminal] * 3

    def _open_pipes(self, stdio: Stdio, ours: ExitStack, theirs: ExitStack) -> list[int]:
        self._input, stdin = _own(ours, theirs, "w", *reversed(os.pipe()))
        (out, stdout), (err, stderr) = (_own(ours, theirs, "r", *os.pipe()) for _ in range(2))
        self._outputs = [(out, stdio.stdout), (err, stdio.stderr)]
        return [stdin, stdout, stderr]

    async def _attend(self, stdin: Reader | None) -> None:
        code = _KILLED  # also if the launcher has gone
        pumps = [asyncio.create_task(self._pump(*output)) for output in self._outputs]
        feeder = asyncio.create_task(self._feed(stdin))
        try:
            await _until_readable(self._report)
            code = next(iter(self._report.read(1)), code)
            self._ended.set_result(None)
            await asyncio.wait(pumps)
        finally:
            for task in (*pumps, feeder):
                task.cancel()
            await asyncio.gather(*pumps, feeder, return_exceptions=True)
            self._files.close()
            if not self.exited.done():
                self.exited.set_result(code)

    async def _pump(self, source: io.FileIO, write: Writer) -> None:
        """It stops once the process has ended and all is read, since what it left running may keep the pipe open."""
        with suppress(OSError):  # how a terminal ends
            while True:
                await _until_readable(source, self._ended)
                if data := source.read(_CHUNK):
                    with suppress(ConnectionError):  # a reader that has gone must not hold the process up
                        await write(data)
                elif data == b"" or self._ended.done():
                    return

    async def _feed(self, stdin: Reader | None) -> None:
        with suppress(OSError):
            while stdin and (data := await stdin()):
                await _write_all(self._input, data)
            if stdin and self._tty:
                await _write_all(self._input, _END_OF_INPUT)
        if not self._tty:
            self._input.close()


def _own(ours: ExitStack, theirs: ExitStack, mode: str, own: int, other: int) -> tuple[io.FileIO, int]:
    theirs.callback(os.close, other)
    os.set_blocking(own, False)
    return ours.enter_context(io.FileIO(own, mode)), other


async def _until_readable(file: io.FileIO, *others: asyncio.Future[None]) -> None:
    loop = asyncio.get_running_loop()
    ready: asyncio.Future[None] = loop.create_future()
    loop.add_reader(file.fileno(), lambda: None if ready.done() else ready.set_result(None))
    try:
        await asyncio.wait([ready, *others], return_when=asyncio.FIRST_COMPLETED)
    finally:
        loop.remove_reader(file.fileno())


async def _write_all(file: io.FileIO, data: bytes) -> None:
    loop, writable = asyncio.get_running_loop(), asyncio.Event()
    while data := data[file.write(data) or 0 :]:
        loop.add_writer(file.fileno(), writable.set)
        try:
            await writable.wait()
        finally:
            loop.remove_writer(file.fileno())
            writable.clear()
