"""A watch upgraded to a WebSocket, with one text message for each event."""

import asyncio

from aiohttp import web

from ..registry.meta.errors import bad_request
from .watch_stream import WatchStream


class WatchSocket(WatchStream):
    async def _respond(self) -> web.StreamResponse:
        offered = [name.strip() for name in self._http.headers.get("Sec-WebSocket-Protocol", "").split(",")]
        socket = web.WebSocketResponse(protocols=offered, compress=False, timeout=1)
        if not socket.can_prepare(self._http):
            raise bad_request("the request to upgrade to a WebSocket is not valid")
        await socket.prepare(self._http)

        async def send(lines: list[bytes]) -> None:
            for line in lines:
                await socket.send_frame(line, web.WSMsgType.TEXT)

        async def end_with_the_client() -> None:
            async for _ in socket:  # reading is what answers pings and notices a close
                pass
            self.watch.end()

        listening = asyncio.create_task(end_with_the_client())
        try:
            await self._pump(send)
            await socket.close()
        finally:
            listening.cancel()
        return socket
