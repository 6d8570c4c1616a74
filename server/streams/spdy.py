"""The server's side of a SPDY connection. The client opens every stream."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from .channel import Channel
from .spdy_frames import Frame, FrameReader, FrameWriter, Kind, ProtocolError, control_frame, data_frame
from .upgrade import Pipe

CREATION_SECONDS = 30.0  # for the client to open the streams that belong together
_MAX_STREAMS = 1024
_REFUSED = (3).to_bytes(4)


class Stream(Channel):
    def __init__(self, pipe: Pipe, opening: Frame, forget: Callable[[int], object]) -> None:
        super().__init__()
        self.number = opening.number
        self.headers = opening.headers
        self.type = opening.headers.get("streamtype", "")
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._pipe = pipe
        self._forget = forget

    async def send(self, data: bytes) -> None:
        if not self.closed.done():
            await self._pipe.write(data_frame(self.number, data))

    async def close(self) -> None:
        if not self.closed.done():
            self.drop()
            await self._pipe.write(data_frame(self.number, b"", is_last=True))

    def drop(self) -> None:
        self.end_input()
        self._forget(self.number)
        self.closed.set_result(None)


class SpdyConnection:
    def __init__(self, pipe: Pipe, wants: Callable[[Stream], bool], opened: Callable[[Stream], None]) -> None:
        """A stream is refused unless the server `wants` it. Once the client has been told, it is `opened`."""
        self._pipe = pipe
        self._wants = wants
        self._opened = opened
        self._streams: dict[int, Stream] = {}
        self._last_number = 0
        self._writer = FrameWriter()

    async def receive(self) -> None:
        """Until the client hangs up, or breaks the protocol."""
        reader = FrameReader()
        try:
            with suppress(ProtocolError):
                while data := await self._pipe.read():
                    for frame in reader.feed(data):
                        await self._handle(frame)
        finally:
            for stream in list(self._streams.values()):
                stream.drop()

    async def _handle(self, frame: Frame) -> None:
        if frame.kind is Kind.PING:
            await self._pipe.write(control_frame(Kind.PING, frame.number))
        elif frame.kind is Kind.GOAWAY:
            raise ProtocolError("the client is leaving")
        elif frame.kind is Kind.SYN_STREAM:
            await self._open(frame)
        if stream := frame.kind is not Kind.PING and self._streams.get(frame.number):
            await stream.feed(frame.data)
            if frame.is_last:
                stream.end_input()
            if frame.kind is Kind.RST_STREAM and not stream.closed.done():
                stream.drop()

    async def _open(self, frame: Frame) -> None:
        if not self._last_number < frame.number < 2**31:
            raise ProtocolError("the numbers of streams must rise")
        self._last_number = frame.number
        stream = Stream(self._pipe, frame, self._streams.pop)
        if len(self._streams) >= _MAX_STREAMS or not self._wants(stream):
            await self._pipe.write(control_frame(Kind.RST_STREAM, frame.number, _REFUSED))
            return
        self._streams[frame.number] = stream
        await self._pipe.write(self._writer.reply(frame.number))
        self._opened(stream)
