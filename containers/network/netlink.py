"""The little of `ip` that a pod's network needs, spoken to the kernel, since `ip` may not be installed."""

import os
import socket
import struct

LOOPBACK = 1  # the index of its link
_NEW_LINK, _NEW_ADDRESS, _NEW_ROUTE = 16, 20, 24
_ACKNOWLEDGED_REQUEST, _CREATE, _REPLACE = 0x5, 0x400, 0x100
_LINK_NAME, _LINK_INFO, _LINK_NAMESPACE, _INFO_KIND, _INFO_DATA, _PEER = 3, 18, 28, 1, 2, 1
_LOCAL_ADDRESS, _DESTINATION, _OUT_LINK, _GATEWAY = 2, 1, 4, 5
_MAIN_TABLE, _STATIC, _UNICAST, _LOCAL, _ON_LINK = 254, 4, 1, 2, 4
_GLOBAL_SCOPE, _LINK_SCOPE, _HOST_SCOPE = 0, 253, 254
_HEADER = struct.Struct("=IHHII")


class Netlink:
    """For the namespace that its socket was made in. Each method raises OSError."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel

    def add_cable(self, index: int, peer_index: int, peer_name: str, peer_namespace: int) -> None:
        """A veth pair, with one end in the namespace of that descriptor."""
        peer = _link(peer_index) + _text(_LINK_NAME, peer_name) + _number(_LINK_NAMESPACE, peer_namespace)
        info = _text(_INFO_KIND, "veth") + _attribute(_INFO_DATA, _attribute(_PEER, peer))
        self._ask(_NEW_LINK, _CREATE, _link(index) + _text(_LINK_NAME, f"veth{index}") + _attribute(_LINK_INFO, info))

    def set_up(self, index: int) -> None:
        self._ask(_NEW_LINK, 0, _link(index, up=True))

    def add_address(self, index: int, address: str) -> None:
        head = struct.pack("=BBBBI", socket.AF_INET, 32, 0, _GLOBAL_SCOPE, index)
        self._ask(_NEW_ADDRESS, _CREATE, head + _address(_LOCAL_ADDRESS, address))

    def route_to(self, address: str, index: int) -> None:
        self._add_route(32, _LINK_SCOPE, _UNICAST, 0, _address(_DESTINATION, address) + _number(_OUT_LINK, index))

    def route_all_through(self, gateway: str, index: int) -> None:
        self._add_route(0, _GLOBAL_SCOPE, _UNICAST, _ON_LINK, _address(_GATEWAY, gateway) + _number(_OUT_LINK, index))

    def own_all_addresses(self) -> None:
        """Those to which there is no other route."""
        self._add_route(0, _HOST_SCOPE, _LOCAL, 0, _number(_OUT_LINK, LOOPBACK))

    def set_down(self, index: int) -> None:
        """Its routes go with it."""
        self._ask(_NEW_LINK, 0, _link(index, up=False))

    def close(self) -> None:
        self._channel.close()

    def _add_route(self, prefix: int, scope: int, kind: int, flags: int, attributes: bytes) -> None:
        head = struct.pack("=8BI", socket.AF_INET, prefix, 0, 0, _MAIN_TABLE, _STATIC, scope, kind, flags)
        self._ask(_NEW_ROUTE, _CREATE | _REPLACE, head + attributes)

    def _ask(self, verb: int, flags: int, body: bytes) -> None:
        # The kernel has answered by the time that `send` returns.
        self._channel.send(_HEADER.pack(_HEADER.size + len(body), verb, _ACKNOWLEDGED_REQUEST | flags, 0, 0) + body)
        if code := -struct.unpack_from("=i", self._channel.recv(4096), _HEADER.size)[0]:
            raise OSError(code, os.strerror(code))


def _link(index: int, up: bool | None = None) -> bytes:
    return struct.pack("=BxHiII", socket.AF_UNSPEC, 0, index, bool(up), up is not None)


def _attribute(kind: int, value: bytes) -> bytes:
    return struct.pack("=HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def _text(kind: int, value: str) -> bytes:
    return _attribute(kind, value.encode() + b"\0")


def _number(kind: int, value: int) -> bytes:
    return _attribute(kind, struct.pack("=I", value))


def _address(kind: int, value: str) -> bytes:
    return _attribute(kind, socket.inet_aton(value))
