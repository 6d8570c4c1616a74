"""Calls to the user's own functions, which may be async, block, call the cluster or raise anything at all."""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

_DEEPEST = 32
_PARTING_SECONDS = 0.5
# The threads of the callbacks that this work was asked for by, outermost first.
_askers: ContextVar[tuple[threading.Thread, ...]] = ContextVar("askers", default=())


class CallbackFailed(Exception):
    """Carries what a callback raised across the event loop, which a bare SystemExit or pytest.fail would damage."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(error)
        self.error = error


def require_function(function: object, role: str) -> None:
    """Calling a generator runs none of it, so nothing in it could ever fail."""
    if not callable(function) or inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{role} must be a function, plain or async, that does not yield, and not {function!r}")


class Callbacks:
    def __init__(self) -> None:
        self._threads: set[threading.Thread] = set()
        self._unheard: dict[Hashable, BaseException] = {}
        self._heard: set[Hashable] = set()

    async def call(
        self, function: Callable[..., Any], *arguments: object, loop: asyncio.AbstractEventLoop | None = None
    ) -> Any:
        """Raises CallbackFailed. What an async function returns is awaited on `loop`, or else on a new one.

        Each call has its own thread: in a pool, callbacks that call the cluster would wait for each other.
        """
        askers = tuple(thread for thread in _askers.get() if thread.is_alive())
        if len(askers) >= _DEEPEST:
            raise CallbackFailed(RecursionError(f"callbacks have set each other off {_DEEPEST} times over"))
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            _askers.set((*askers, thread))
            try:
                outcome.set_result(_finished(function(*arguments), loop))
            except BaseException as error:
                outcome.set_exception(CallbackFailed(error))

        thread = threading.Thread(target=copy_context().run, args=(run,), name="kubesim-callback", daemon=True)
        thread.start()
        self._threads = {thread, *filter(threading.Thread.is_alive, self._threads)}
        return await asyncio.wrap_future(outcome)

    def join(self) -> None:
        """One that stays blocked is left behind, and does not keep the process alive."""
        deadline = time.monotonic() + _PARTING_SECONDS
        for thread in self._threads - {threading.current_thread()}:
            thread.join(max(deadline - time.monotonic(), 0))

    # A verdict, such as a failed assert, must reach the test even if it only failed a controller's write.

    def note(self, source: Hashable, error: BaseException) -> None:
        """Each source is reported once, since a controller would retry for ever."""
        if source not in self._heard and (isinstance(error, AssertionError) or not isinstance(error, Exception)):
            self._unheard.setdefault(source, error)

    def keep(self, error: BaseException) -> None:
        """One of any type, which has no other way to reach the test."""
        self._unheard[id(error)] = error

    def forget(self, error: BaseException | None) -> None:
        """It has reached the test in another way."""
        self._unheard = {source: kept for source, kept in self._unheard.items() if kept is not error}

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """However the block ends, raises CallbackFailed for the oldest verdict that the test has not seen."""
        try:
            yield
        finally:
            for source in list(self._unheard)[:1]:
                self._heard.add(source)
                raise CallbackFailed(self._unheard.pop(source))


def _finished(result: Any, loop: asyncio.AbstractEventLoop | None) -> Any:
    if inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise TypeError("the function returned a generator, which would never run")
    if not inspect.isawaitable(result):
        return result
    work = _awaited(result)
    return asyncio.run(work) if loop is None else asyncio.run_coroutine_threadsafe(work, loop).result()


async def _awaited(result: Awaitable[Any]) -> Any:
    while inspect.isawaitable(result):
        result = await result
    return result
