"""Channels in a WebSocket: each message starts with its channel's number."""

import base64
import binascii
from collections.abc import Collection
from contextlib import suppress

from aiohttp import WSMsgType

from .channel import Channel
from .upgrade import WebSocket

V5 = "v5.channel.k8s.io"
V4_PROTOCOLS = ("v4.channel.k8s.io", "v4.base64.channel.k8s.io")
_CLOSE = 255  # from v5 on, in place of a channel's number: the next byte is a channel that the client is done with


class NumberedChannel(Channel):
    def __init__(self, socket: WebSocket, number: int) -> None:
        super().__init__()
        self._socket = socket
        self._number = number

    async def send(self, data: bytes) -> None:
        if "base64" in self._socket.protocol:
            await self._socket.write(chr(ord("0") + self._number).encode() + base64.b64encode(data), WSMsgType.TEXT)
        else:
            await self._socket.write(bytes([self._number]) + data)


def read_message(protocol: str, message: bytes) -> tuple[int, bytes | None]:
    """The channel's number and the data, or None for its end. Raises ValueError."""
    if "base64" in protocol:
        return message[0] - ord("0"), binascii.a2b_base64(message[1:])
    if protocol == V5 and message[0] == _CLOSE:
        (number,) = message[1:]
        return number, None
    return message[0], message[1:]


class WebSocketChannels:
    def __init__(self, socket: WebSocket, count: int, readable: Collection[int]) -> None:
        self.channels = [NumberedChannel(socket, number) for number in range(count)]
        self._socket = socket
        self._readable = readable

    async def receive(self) -> None:
        """Until the client hangs up. A message that makes no sense is skipped."""
        try:
            while message := await self._socket.read():
                with suppress(ValueError):
                    await self._deliver(*read_message(self._socket.protocol, message))
        finally:
            for channel in self.channels:
                channel.end_input()

    async def _deliver(self, number: int, data: bytes | None) -> None:
        if number not in self._readable:
            return
        if data is None:
            self.channels[number].end_input()
        else:
            await self.channels[number].feed(data)
