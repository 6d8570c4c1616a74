"""One call of a function, as the process of a container or of an exec."""

import asyncio
import inspect
import socket
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress

from ..runtime import ExecNotServed, PodConfig, Process, Stdio
from .activity import Activity
from .bridge import Bridge
from .host import FunctionHost, caller
from .ports import Listener
from .signals import Interrupter, Terminated
from .streams import Output

_TERMINATED, _KILLED = 143, 137
_PATIENCE = 0.2  # seconds that a killed function gets to leave by itself, and again after it is interrupted


class Run:
    def __init__(self, host: FunctionHost, title: str, stdio: Stdio, pod: PodConfig | None) -> None:
        self.title, self.stdio = title, stdio
        self.terminal_size: tuple[int, int] | None = None
        self._host, self._pod = host, pod
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[int] = self._loop.create_future()
        self._thread = threading.Thread(target=self._main, name=f"kubesim: {title}", daemon=True)
        self.activity = Activity(host.spawn)
        self.bridge = Bridge(self.activity, self._thread)
        self._interrupter = Interrupter()
        self._listeners: list[Listener] = []
        self._left = asyncio.Event()  # its thread is done
        self._reaping: asyncio.Task[None] | None = None

    # For the kubelet

    def start(self, function: Callable[[], object]) -> None:
        self._function = function
        self._thread.start()
        self._host.running.add(self)
        self.activity.resume()

    def terminate(self) -> None:
        self.bridge.terminate()
        for listener in self._listeners:
            listener.wake()

    def kill(self) -> None:
        if not self.bridge.has_ended:
            self._end(_KILLED)
            self._reaping = asyncio.create_task(self._reap())

    def resize(self, width: int, height: int) -> None:
        self.terminal_size = (width, height)

    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        raise ExecNotServed

    async def stop(self) -> None:
        self.kill()
        if self._reaping:
            await self._reaping

    # For the function, on the event loop

    async def sleep(self, seconds: float) -> None:
        over = asyncio.Event()

        def wake() -> None:
            self.activity.resume()  # at once, or a clock that is being advanced would run ahead
            over.set()

        timer = self._host.call_later(seconds, wake)
        try:
            await over.wait()
        finally:
            timer.cancel()

    async def listen(self, port: int) -> socket.socket:
        if self._pod is None:
            raise RuntimeError("only a container's own function can listen, and not one that serves an exec")
        self._listeners.append(listener := self._host.ports.listen(self.bridge, self._pod, port))
        if self.bridge.has_unheard_stop:
            listener.wake()
        else:
            self.activity.serve()
        return listener

    # On its thread

    def _main(self) -> None:
        caller.set(self.activity)
        code, failure = 1, None
        try:
            with self._interrupter.armed():
                result = self._function()
                code = _exit_code(asyncio.run(result) if inspect.iscoroutine(result) else result)
        except Terminated:
            code = _TERMINATED
        except SystemExit as leaving:
            code = self._code_of(leaving)
        except BaseException as error:  # such as what `pytest.fail` raises
            failure = self._noted(error)
        finally:
            with suppress(RuntimeError):  # the cluster has been closed
                self._loop.call_soon_threadsafe(self._finish, code, failure)

    def _code_of(self, leaving: SystemExit) -> int:
        if leaving.code is None or isinstance(leaving.code, int):
            return _exit_code(leaving.code)
        self._complain(f"{leaving.code}\n")
        return 1

    def _noted(self, error: BaseException) -> BaseException:
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        self._complain("".join(traceback.format_exception(type(error), error, own_frames)))
        error.add_note(f"Raised by {self.title}")
        return error

    def _complain(self, text: str) -> None:
        with suppress(OSError):  # the client of an exec has gone
            Output(self.bridge, self.stdio.stderr).write(text.encode(errors="replace"))

    # Its end

    def _finish(self, code: int, failure: BaseException | None) -> None:
        self._host.running.discard(self)
        self._left.set()
        if not self.bridge.has_ended:
            if failure is not None:
                self._host.fail(failure)
            self._end(code)

    def _end(self, code: int) -> None:
        self.bridge.end()
        while self._listeners:
            self._host.ports.close(self._listeners.pop())
        if not self.exited.done():
            self.exited.set_result(code)
        self.activity.end()  # last, so that the kubelet has work before settling can end

    async def _reap(self) -> None:
        if not await self._leaves():
            self._interrupter.interrupt()
            await self._leaves()

    async def _leaves(self) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._left.wait(), _PATIENCE)
        return self._left.is_set()


def _exit_code(result: object) -> int:
    if result is not None and not isinstance(result, int):
        raise TypeError(f"a container's function must return an exit code or None, not {type(result).__name__}")
    return (result or 0) % 256
