"""The ports that functions listen on. Each is really a free one on loopback, so that any number of pods can have it."""

import asyncio
import errno
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..runtime import PodConfig
from .bridge import Bridge

# Told a pod, a port, and how to connect to it, or None once it is closed.
PortListener = Callable[[PodConfig, int, Callable[[], Awaitable[socket.socket]] | None], None]


class Listener(socket.socket):
    """Its `accept` raises Terminated, which is how a server's loop learns that it must stop."""

    def __init__(self, bridge: Bridge, pod: PodConfig, port: int) -> None:
        super().__init__()
        self.pod, self.port, self.bridge = pod, port, bridge
        self.is_closed = False  # unlike its descriptor, this stays so when TLS takes the socket over
        self.bind(("127.0.0.1", 0))
        self.listen()
        self.address = self.getsockname()

    def accept(self) -> tuple[socket.socket, Any]:
        if not self.bridge.must_stop:
            accepted = super().accept()
            if not self.bridge.must_stop:
                return accepted
            accepted[0].close()
        raise self.bridge.next_stop()

    def dup(self) -> Any:
        return socket.fromfd(self.fileno(), self.family, self.type)

    def close(self) -> None:
        self.is_closed = True
        super().close()

    def wake(self) -> None:
        """A thread that waits for a client notices nothing but a client."""
        if not self.is_closed:
            with suppress(OSError), socket.socket() as client:
                client.settimeout(0.1)
                client.connect(self.address)


class Ports:
    def __init__(self, listeners: list[PortListener]) -> None:
        self.listeners = listeners
        self._open: dict[tuple[str, int], Listener] = {}

    def listen(self, bridge: Bridge, pod: PodConfig, port: int) -> Listener:
        last = self._open.get((pod.uid, port))
        if last and not last.is_closed:
            raise OSError(errno.EADDRINUSE, f"{os.strerror(errno.EADDRINUSE)}: port {port} of pod {pod.name}")
        listener = self._open[pod.uid, port] = Listener(bridge, pod, port)
        if not last:
            self._announce(listener, is_open=True)
        return listener

    def close(self, listener: Listener) -> None:
        listener.wake()
        listener.close()
        if self._open.get(key := (listener.pod.uid, listener.port)) is listener:
            del self._open[key]
            self._announce(listener, is_open=False)

    async def dial(self, pod: PodConfig, port: int) -> socket.socket:
        listener = self._open.get((pod.uid, port))
        if listener is None or listener.is_closed:
            raise ConnectionRefusedError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))
        client = socket.socket()
        try:
            client.setblocking(False)
            await asyncio.get_running_loop().sock_connect(client, listener.address)
        except BaseException:
            client.close()
            raise
        return client

    def _announce(self, listener: Listener, *, is_open: bool) -> None:
        for tell in self.listeners:
            tell(listener.pod, listener.port, partial(self.dial, listener.pod, listener.port) if is_open else None)
