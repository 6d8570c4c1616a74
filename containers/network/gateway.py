"""Where kubesim itself listens in the pod network: at Services, at the DNS server, and for what is not a program."""

import asyncio
import logging
import socket
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from .fabric import Fabric

MAX_FRONTENDS = 512  # each is an open file
_KINDS = {"TCP": socket.SOCK_STREAM, "UDP": socket.SOCK_DGRAM}

_logger = logging.getLogger("kubesim")

Server = Callable[[socket.socket], None]  # called whenever its socket has a connection or a datagram


class Frontend(NamedTuple):
    address: str
    port: int
    protocol: str = "TCP"
    inside: str = ""  # for a loopback address: the address of the pod or node whose loopback it is

    @classmethod
    def all_of(cls, host: str, port: int, protocol: str = "TCP", only: str = "") -> list["Frontend"]:
        """A port at the address of a pod or a node and at its loopback, or `only` at one address."""
        addresses = (host, "127.0.0.1") if only in ("", "0.0.0.0") else (only,)
        return [cls(address, port, protocol, host if address.startswith("127.") else "") for address in addresses]


class Gateway:
    def __init__(self, fabric: Fabric) -> None:
        self._fabric = fabric
        self._owned: dict[Hashable, set[Frontend]] = {}
        self._servers: dict[Frontend, Server] = {}
        self._sockets: dict[Frontend, socket.socket] = {}
        self._is_closed = False
        fabric.observers.append(self._move)

    def server_at(self, frontend: Frontend) -> Server | None:
        return self._servers.get(frontend)

    def serve(self, owner: Hashable, servers: Mapping[Frontend, Server]) -> None:
        """In place of what the owner served before. A frontend that is another's stays so."""
        had = self._owned.pop(owner, set())
        for frontend in had - servers.keys():
            del self._servers[frontend]
            self._shut(frontend)
        own = {frontend for frontend in servers if frontend in had or self._is_to_be_had(frontend)}
        self._servers |= {frontend: servers[frontend] for frontend in own}
        for frontend in own - had:
            self._open(frontend)
        if own:
            self._owned[owner] = own

    def close(self) -> None:
        self._is_closed = True
        for owner in list(self._owned):
            self.serve(owner, {})

    def _is_to_be_had(self, frontend: Frontend) -> bool:
        is_carried = frontend.protocol in _KINDS and ":" not in frontend.address
        return is_carried and frontend not in self._servers and not self._is_closed

    def _move(self, address: str) -> None:
        for frontend in self._servers:
            if address == (frontend.inside or frontend.address):
                self._shut(frontend)
                self._open(frontend)

    def _open(self, frontend: Frontend) -> None:
        if frontend.inside and frontend.inside not in self._fabric:
            return
        try:
            listener = self._sockets[frontend] = self._listen(frontend)
        except OSError as error:
            _logger.warning("programs cannot reach %s:%d: %s", frontend.address, frontend.port, error.strerror)
        else:
            asyncio.get_running_loop().add_reader(listener.fileno(), lambda: self._servers[frontend](listener))

    def _listen(self, frontend: Frontend) -> socket.socket:
        if len(self._sockets) >= MAX_FRONTENDS:
            raise OSError(0, f"the pod network has room for {MAX_FRONTENDS} ports of Services and nodes")
        listener = self._fabric.socket_at(frontend.inside or frontend.address, _KINDS[frontend.protocol])
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, frontend.protocol == "TCP")
            listener.bind((frontend.address, frontend.port))
            if frontend.protocol == "TCP":
                listener.listen(1024)
        except OSError:
            listener.close()
            raise
        return listener

    def _shut(self, frontend: Frontend) -> None:
        if listener := self._sockets.pop(frontend, None):
            asyncio.get_running_loop().remove_reader(listener.fileno())
            listener.close()
