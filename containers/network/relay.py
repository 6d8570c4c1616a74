"""Carries connections and datagrams from a frontend to a backend."""

import asyncio
import socket
import struct
from collections.abc import Awaitable, Callable, Container, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple

from .fabric import Address, Fabric

MAX_FLOWS = 2048
_CHUNK = 2**16
_IDLE_SECONDS = 30  # of a UDP flow, as conntrack has it

Dialer = Callable[[str], Awaitable[socket.socket]]  # given the client's address. Raises OSError
Conversation = Callable[[socket.socket, str], Coroutine[Any, Any, None]]  # given the connection, and that address


class Route(NamedTuple):
    choose: Callable[[str], Address]  # given the client's address. Raises OSError
    serving: Container[Address]  # a UDP flow stays with its backend for as long as that is one of these


class Relay:
    def __init__(self, fabric: Fabric) -> None:
        self._fabric = fabric
        self._tasks: set[asyncio.Task[None]] = set()
        self._flows: dict[tuple[socket.socket, Address], socket.socket] = {}

    def accept(self, converse: Conversation, listener: socket.socket) -> None:
        """An OSError in the conversation resets the connection."""
        with suppress(OSError):
            client, (address, _) = listener.accept()
            client.setblocking(False)
            self._run(client, lambda: converse(client, address))

    def connection(self, dial: Dialer, listener: socket.socket) -> None:
        async def converse(client: socket.socket, address: str) -> None:
            with await dial(address) as backend:
                await _splice(client, backend)

        self.accept(converse, listener)

    def datagram(self, route: Route, listener: socket.socket) -> None:
        with suppress(OSError):
            data, client = listener.recvfrom(_CHUNK)
            flow = self._flows.get((listener, client))
            if flow is None or flow.getpeername() not in route.serving:
                flow = self._open_flow(route.choose(client[0]), listener, client)
            flow.send(data)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _open_flow(self, destination: Address, listener: socket.socket, client: Address) -> socket.socket:
        backend = self._fabric.socket_at(client[0], socket.SOCK_DGRAM)
        self._run(backend, lambda: self._carry_answers(backend, listener, client))
        backend.connect(destination)
        self._flows[listener, client] = backend
        return backend

    async def _carry_answers(self, backend: socket.socket, listener: socket.socket, client: Address) -> None:
        try:
            while True:
                async with asyncio.timeout(_IDLE_SECONDS):
                    listener.sendto(await asyncio.get_running_loop().sock_recv(backend, _CHUNK), client)
        finally:
            if self._flows.get((listener, client)) is backend:
                del self._flows[listener, client]

    def _run(self, used: socket.socket, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def run() -> None:
            try:
                await work()
            except OSError:
                used.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

        if len(self._tasks) >= MAX_FLOWS:
            used.close()
            return
        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: used.close())


async def _splice(one: socket.socket, other: socket.socket) -> None:
    copies = [asyncio.create_task(_copy(one, other)), asyncio.create_task(_copy(other, one))]
    try:
        await asyncio.gather(*copies)
    finally:
        for copy in copies:
            copy.cancel()
        await asyncio.gather(*copies, return_exceptions=True)


async def _copy(source: socket.socket, sink: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    if sink.family != socket.AF_UNIX:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    while data := await loop.sock_recv(source, _CHUNK):
        await loop.sock_sendall(sink, data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
