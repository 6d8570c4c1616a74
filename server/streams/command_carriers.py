"""The two ways in which a client brings the channels of an exec or an attach."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web

from .channel import Channel, alongside, first_of
from .spdy import CREATION_SECONDS, SpdyConnection, Stream
from .upgrade import CLOSING_SECONDS, WebSocket, negotiate_spdy, switch_protocols
from .websocket_channels import V4_PROTOCOLS, V5, WebSocketChannels

_NUMBERS = {"stdin": 0, "stdout": 1, "stderr": 2, "error": 3, "resize": 4}
_UNVERSIONED = "channel.k8s.io"
_BEFORE_RESIZE = ("v2.channel.k8s.io", _UNVERSIONED)


class Connected(NamedTuple):
    response: web.StreamResponse
    channels: Mapping[str, Channel]
    client_left: asyncio.Future[None]


class OverWebSocket:
    def __init__(self, http: web.BaseRequest) -> None:
        self._socket = WebSocket(http, (V5, *V4_PROTOCOLS, _UNVERSIONED, f"base64.{_UNVERSIONED}", ""))
        self.protocol = self._socket.protocol

    @asynccontextmanager
    async def connect(self, names: set[str]) -> AsyncIterator[Connected]:
        await self._socket.open()
        readable = [_NUMBERS[name] for name in names & {"stdin", "resize"}]
        numbered = WebSocketChannels(self._socket, len(_NUMBERS), readable)
        channels = {name: numbered.channels[_NUMBERS[name]] for name in names}
        if self.protocol != V5:  # older clients wait for this sign of life
            await next(channels[name] for name in ("stdout", "stderr", "error") if name in names).send(b"")
        async with alongside(numbered.receive()) as receiving:
            yield Connected(self._socket.response, channels, receiving)
        await self._socket.response.close()


class OverSpdy:
    def __init__(self, http: web.BaseRequest) -> None:
        self._http = http
        self.protocol, self._headers = negotiate_spdy(http, ("v4.channel.k8s.io", "v3.channel.k8s.io", *_BEFORE_RESIZE))

    @asynccontextmanager
    async def connect(self, names: set[str]) -> AsyncIterator[Connected]:
        names = names - {"resize"} if self.protocol in _BEFORE_RESIZE else names
        streams: dict[str, Stream] = {}
        complete = asyncio.get_running_loop().create_future()

        def opened(stream: Stream) -> None:
            streams[stream.type] = stream
            if streams.keys() == names:
                complete.set_result(None)

        response, pipe = await switch_protocols(self._http, self._headers)
        connection = SpdyConnection(pipe, lambda stream: stream.type in names - streams.keys(), opened)
        async with alongside(connection.receive()) as receiving:
            await first_of(complete, receiving, timeout=CREATION_SECONDS)
            if not complete.done():
                raise ConnectionResetError("the client did not create its streams")
            yield Connected(response, streams, receiving)
            for stream in streams.values():
                await stream.close()
            await first_of(receiving, timeout=CLOSING_SECONDS)
