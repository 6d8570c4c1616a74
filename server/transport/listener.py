"""The listening socket, and the connections that it has accepted."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from typing import TYPE_CHECKING

from .messages import Handler
from .plain import PlainConnection
from .tls import TlsTransport

if TYPE_CHECKING:
    from aiohttp import web

_PATIENCE_SECONDS = 1  # for a cancelled handler to clean up


class Listener:
    def __init__(self, handle: Handler, make_tls: Callable[[], ssl.SSLContext]) -> None:
        self._handle, self._make_tls = handle, make_tls
        self._tls: ssl.SSLContext | None = None
        self._connected: set[TlsTransport] = set()
        self._full_server: web.Server | None = None

    def tls(self) -> ssl.SSLContext:
        """It is made for the first client, since many a test's cluster never has one."""
        if self._tls is None:
            self._tls = self._make_tls()
            self._tls.options |= ssl.OP_NO_RENEGOTIATION  # as on the real server; so a write never waits for a read
        return self._tls

    async def start(self, listening: socket.socket) -> None:
        self._server = await asyncio.get_running_loop().create_server(self._accept, sock=listening, backlog=1024)

    async def hang_up(self) -> None:
        self._server.close()
        await asyncio.sleep(0)  # a connection that has just been accepted reports in
        protocols = [transport.get_protocol() for transport in self._connected]
        for transport in list(self._connected):
            transport.abort()
        await asyncio.sleep(0)  # the loop closes the sockets, and so cancels the handlers
        if tasks := [plain.task for plain in protocols if isinstance(plain, PlainConnection) and plain.task]:
            await asyncio.wait(tasks, timeout=_PATIENCE_SECONDS)
        if self._full_server:
            await self._full_server.shutdown(_PATIENCE_SECONDS)

    def _accept(self) -> TlsTransport:
        return TlsTransport(self.tls(), PlainConnection(self._handle, self._full_connection), self._connected)

    def _full_connection(self) -> asyncio.Protocol:
        from .full import full_server

        self._full_server = self._full_server or full_server(self._handle)
        return self._full_server()
