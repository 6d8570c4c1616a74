"""A connection for as long as its requests are plain. At the first that is not, it goes to aiohttp for good."""

import asyncio
from collections.abc import Callable
from typing import cast

from .heads import HeadReader, response_head, split_url
from .messages import Handler, HttpRequest, LongBody, NeedsAiohttp, Response
from .tls import TlsTransport

IDLE_SECONDS = 3630.0
LINGER_SECONDS = 10.0  # for the rest of a body that was not needed for the answer
_READ_AHEAD_BYTES = 64 * 1024
_CLOSE = (("Connection", "close"),)


class PlainConnection(asyncio.Protocol):
    """One task answers all its requests, which is cheaper than one for each."""

    def __init__(self, handle: Handler, successor: Callable[[], asyncio.Protocol]) -> None:
        self._handle, self._successor = handle, successor
        self._loop = asyncio.get_running_loop()
        self._heads = HeadReader()
        self._buffer = bytearray()  # starts with the request that is being answered
        self._body_start = self._body_end = 0
        self._arrival: asyncio.Future[None] | None = None  # of the whole body or, between requests, of anything
        self._drained: asyncio.Event | None = None  # while the client is behind
        self._holds_reading = self._was_used = False
        self.task: asyncio.Task[None] | None = None  # from the end of the handshake

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(TlsTransport, transport)
        self._idle_check = self._loop.call_later(IDLE_SECONDS, self._close_if_idle)
        self.task = self._loop.create_task(self._serve())

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_check.cancel()
        if self.task:
            self.task.cancel()

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if (ahead := len(self._buffer) - self._body_end) >= 0:
            if self._arrival and not self._arrival.done():
                self._arrival.set_result(None)
            if ahead > _READ_AHEAD_BYTES:
                self._holds_reading = True
                self._transport.pause_reading()

    def pause_writing(self) -> None:
        self._drained = asyncio.Event()

    def resume_writing(self) -> None:
        if self._drained:
            self._drained.set()
            self._drained = None

    async def _serve(self) -> None:
        try:
            while not self._transport.is_closing():
                # Each request gives others a turn, also if it has come already.
                await (asyncio.sleep(0) if self._buffer else self._more_data())
                await self._answer(self._next_request())
        except NeedsAiohttp:
            self._hand_over()
        except BaseException as error:
            self._transport.close()
            if not isinstance(error, OSError):
                raise

    def _next_request(self) -> HttpRequest:
        if (head := self._heads.read(self._buffer)) is None:
            raise NeedsAiohttp
        method, url, headers, self._body_start, self._body_end = head
        path, query = split_url(url)
        self._was_used = True
        self._read_on()
        return HttpRequest(method, url, path, query, headers, self._transport, self._read_body)

    async def _answer(self, request: HttpRequest) -> None:
        response: Response = await self._handle(request)  # type: ignore[assignment]  # a stream needs aiohttp
        if is_last := request.headers.get("Connection", "").lower() == "close":
            response.headers += _CLOSE
        await self._send(response)
        if len(self._buffer) < self._body_end:
            await asyncio.wait_for(self._read_body(), LINGER_SECONDS)
        if is_last:
            self._transport.close()
        del self._buffer[: self._body_end]
        self._body_end = 0
        self._read_on()

    def _more_data(self) -> asyncio.Future[None]:
        self._arrival = self._loop.create_future()
        return self._arrival

    async def _read_body(self, _limit: int = 0) -> bytes:
        if len(self._buffer) < self._body_end:
            await self._more_data()
        return bytes(self._buffer[self._body_start : self._body_end])

    async def _send(self, response: Response) -> None:
        body, transport = response.body, self._transport
        if isinstance(body, LongBody):
            transport.write(response_head(response, body.size))
            for data in body.slices:
                transport.write(data)
                if self._drained:
                    await self._drained.wait()
        else:
            transport.write(response_head(response, len(body)) + body)
        if self._drained:
            await self._drained.wait()

    def _read_on(self) -> None:
        if self._holds_reading and len(self._buffer) - self._body_end <= _READ_AHEAD_BYTES:
            self._holds_reading = False
            self._transport.resume_reading()

    def _hand_over(self) -> None:
        self._idle_check.cancel()
        self._holds_reading = False
        if not self._transport.is_closing():
            successor = self._successor()
            self._transport.set_protocol(successor)
            self._transport.resume_reading()
            successor.connection_made(self._transport)
            successor.data_received(bytes(self._buffer))

    def _close_if_idle(self) -> None:
        if self._buffer or self._was_used:
            self._was_used = False
            self._idle_check = self._loop.call_later(IDLE_SECONDS, self._close_if_idle)
        else:
            self._transport.close()
