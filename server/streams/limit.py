"""The bound on what a cluster holds open for its clients."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...registry.meta.errors import ApiError

MAX_OPEN_STREAMS = 256


class StreamLimit:
    def __init__(self) -> None:
        self._open = 0

    @contextmanager
    def slot(self) -> Iterator[None]:
        if self._open >= MAX_OPEN_STREAMS:
            raise ApiError(
                429,
                "TooManyRequests",
                f"{MAX_OPEN_STREAMS} streams are open, which is kubesim's limit: close an exec, an attach, "
                "a followed log, a port-forward or a forwarded connection",
            )
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1
