"""What can be put at an address of the pod network, besides a pod. Each call replaces the last one of its owner."""

import socket
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from . import dns
from .fabric import Address, Fabric
from .gateway import Frontend, Gateway, Server
from .relay import Conversation, Relay, Route

Dial = Callable[[], Awaitable[socket.socket]]


@dataclass
class _Forwarding:
    server: Server

    def __call__(self, listener: socket.socket) -> None:
        self.server(listener)


class Network:
    def __init__(self, fabric: Fabric) -> None:
        self._fabric = fabric
        self._gateway = Gateway(fabric)
        self._relay = Relay(fabric)

    def forward(self, owner: Hashable, routes: Mapping[Frontend, Route]) -> None:
        """To another address of this network, which sees the client's address as the source."""
        servers = {frontend: self._forwarding(frontend.protocol, route) for frontend, route in routes.items()}
        self._gateway.serve(owner, servers)

    def lead_out(self, owner: Hashable, frontends: Iterable[Frontend], dial: Dial | None) -> None:
        """To something of kubesim's own. This is the only way out."""
        servers = dict.fromkeys(frontends, partial(self._relay.connection, lambda _: dial())) if dial else {}
        self._gateway.serve(owner, servers)

    def converse(self, owner: Hashable, conversations: Mapping[Frontend, Conversation]) -> None:
        """kubesim itself answers each connection."""
        servers = {frontend: partial(self._relay.accept, each) for frontend, each in conversations.items()}
        self._gateway.serve(owner, servers)

    def serve_names(self, address: str, zone: dns.Zone) -> None:
        servers: dict[Frontend, Server] = {
            Frontend(address, 53, "UDP"): partial(dns.serve_datagram, zone),
            Frontend(address, 53, "TCP"): partial(self._relay.accept, partial(dns.serve_connection, zone)),
        }
        self._gateway.serve(("dns", address), servers)

    async def close(self) -> None:
        self._gateway.close()
        await self._relay.close()

    def _forwarding(self, protocol: str, route: Route) -> _Forwarding:
        def choose_once(client: str) -> Address:
            """A Service whose endpoint is its own address would go round for ever."""
            backend = route.choose(client)
            if isinstance(self._gateway.server_at(Frontend(*backend, protocol)), _Forwarding):
                raise ConnectionRefusedError
            return backend

        async def dial(client: str) -> socket.socket:
            return await self._fabric.connect(client, choose_once(client))

        if protocol == "TCP":
            return _Forwarding(partial(self._relay.connection, dial))
        return _Forwarding(partial(self._relay.datagram, route._replace(choose=choose_once)))
