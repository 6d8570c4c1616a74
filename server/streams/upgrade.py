"""Turning a request into a connection of another protocol. A refusal comes before anything has been sent."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, Protocol, cast

from aiohttp import WSMsgType, web
from aiohttp.base_protocol import BaseProtocol

from ...registry.gocompat.text import plain
from ...registry.meta import errors
from .channel import CHUNK_BYTES

CLOSING_SECONDS = 10.0  # for the client to take the last frames and hang up
_SPDY_PROTOCOL = "X-Stream-Protocol-Version"
_MAX_MESSAGE_BYTES = 32 * 2**20


class Pipe(Protocol):
    async def read(self) -> bytes:
        """Gives b"" at the end."""

    async def write(self, data: bytes) -> None:
        """It is dropped if the peer has gone."""


class RawPipe:
    """The bytes of a connection that has left HTTP. To aiohttp, it is the parser of what follows."""

    def __init__(self, protocol: BaseProtocol) -> None:
        if protocol.transport is None:
            raise ConnectionResetError
        self._protocol, self._transport = protocol, protocol.transport
        self._reader = asyncio.StreamReader()
        self._reader.set_transport(self._transport)

    def feed_data(self, data: bytes) -> tuple[bool, bytes]:
        self._reader.feed_data(data)
        return False, b""

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    async def read(self) -> bytes:
        return await self._reader.read(CHUNK_BYTES)

    async def write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)
            with suppress(OSError):
                await self._protocol._drain_helper()


async def switch_protocols(http: web.BaseRequest, headers: Mapping[str, str]) -> tuple[web.StreamResponse, RawPipe]:
    response, pipe = web.StreamResponse(status=101, headers=headers), RawPipe(http.protocol)
    response.force_close()
    http.protocol.set_parser(cast(Any, pipe))
    await response.prepare(http)
    return response, pipe


class WebSocket:
    """As a `Pipe`, it reads and writes whole messages."""

    def __init__(self, http: web.BaseRequest, supported: Collection[str]) -> None:
        wanted = offered_to_websocket(http) or [""]
        self.protocol = _first_supported(wanted, supported)
        self.response = web.WebSocketResponse(
            protocols=[self.protocol], compress=False, timeout=CLOSING_SECONDS, max_msg_size=_MAX_MESSAGE_BYTES
        )
        self._http = http
        if not self.response.can_prepare(http):
            raise errors.bad_request("the request to upgrade to a WebSocket is not valid")

    async def open(self) -> None:
        await self.response.prepare(self._http)

    async def read(self) -> bytes:
        while (message := await self.response.receive()).type in (WSMsgType.BINARY, WSMsgType.TEXT):
            if message.data:
                return message.data.encode() if message.type is WSMsgType.TEXT else bytes(message.data)
        return b""

    async def write(self, data: bytes, kind: WSMsgType = WSMsgType.BINARY) -> None:
        with suppress(OSError):
            await self.response.send_frame(data, kind)


def is_upgrade(http: web.BaseRequest) -> bool:
    return any("upgrade" in value.lower() for value in http.headers.getall("Connection", ()))


def is_websocket(http: web.BaseRequest) -> bool:
    return http.headers.get("Upgrade", "").lower() == "websocket"


def offered_to_websocket(http: web.BaseRequest) -> list[str]:
    return listed(http, "Sec-WebSocket-Protocol")


def negotiate_spdy(http: web.BaseRequest, supported: Collection[str]) -> tuple[str, dict[str, str]]:
    """The protocol that is spoken over SPDY, and the headers that accept it."""
    if not (wanted := listed(http, _SPDY_PROTOCOL)):
        raise errors.bad_request(f"unable to upgrade: {_SPDY_PROTOCOL} is required")
    protocol = _first_supported(wanted, supported)
    if "spdy/3.1" not in http.headers.get("Upgrade", "").lower():
        raise errors.bad_request("unable to upgrade: missing upgrade headers in request")
    return protocol, {"Connection": "Upgrade", "Upgrade": "SPDY/3.1", _SPDY_PROTOCOL: protocol}


def listed(http: web.BaseRequest, header: str) -> list[str]:
    return [word.strip() for value in http.headers.getall(header, ()) for word in value.split(",") if word.strip()]


def _first_supported(wanted: list[str], supported: Collection[str]) -> str:
    for protocol in wanted:
        if protocol in supported:
            return protocol
    sides = f"client supports {plain(wanted)}, server accepts {plain([*filter(None, supported)])}"
    raise errors.ApiError(403, "Forbidden", f"unable to upgrade: unable to negotiate protocol: {sides}")
