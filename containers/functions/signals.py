"""How a function is stopped. A thread takes no signals, so each is an exception."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(SystemExit):
    """The container has been told to stop, as by SIGTERM. `except Exception` lets it pass; the exit code is 143."""


class Killed(SystemExit):
    """The container has ended, and its function runs on only because a thread cannot be killed."""


class Interrupter:
    """Raises Killed in a function that does not stop by itself. One that spins would slow every later test."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread_id: int | None = None

    @contextmanager
    def armed(self) -> Iterator[None]:
        self._thread_id = threading.get_ident()
        try:
            yield
        finally:
            with self._lock:
                self._thread_id = None

    def interrupt(self) -> None:
        """It takes effect when the thread next runs Python code."""
        # Nothing here may wait for the thread, and if it holds the lock it has left its function anyway.
        if self._lock.acquire(blocking=False):
            if self._thread_id is not None:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread_id), ctypes.py_object(Killed))
            self._lock.release()
