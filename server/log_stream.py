"""A container's log as a chunked response, or as the messages of a WebSocket."""

import asyncio
import base64
from collections.abc import AsyncIterator

from aiohttp import web

from ..registry.meta.errors import bad_request
from .responses import SLICE_BYTES

_BINARY, _BASE64 = "binary.k8s.io", "base64.binary.k8s.io"


async def serve_log(http: web.BaseRequest, log: AsyncIterator[bytes]) -> web.StreamResponse:
    if http.headers.get("Upgrade", "").lower() == "websocket":
        return await _over_websocket(http, log)
    response = web.StreamResponse(headers={"Content-Type": "text/plain; charset=utf-8"})
    response.headers["X-Content-Type-Options"] = "nosniff"
    await response.prepare(http)
    async for data in log:
        await response.write(data)
    return response


async def _over_websocket(http: web.BaseRequest, log: AsyncIterator[bytes]) -> web.StreamResponse:
    socket = web.WebSocketResponse(protocols=(_BINARY, _BASE64), compress=False, timeout=1)
    if not socket.can_prepare(http):
        raise bad_request("the request to upgrade to a WebSocket is not valid")
    await socket.prepare(http)
    sending = asyncio.create_task(_send(socket, log))
    try:
        async for _ in socket:  # reading is what answers pings and notices a close
            pass
    finally:
        sending.cancel()
        await asyncio.gather(sending, return_exceptions=True)
    await socket.close()
    return socket


async def _send(socket: web.WebSocketResponse, log: AsyncIterator[bytes]) -> None:
    async for data in log:
        for start in range(0, len(data), SLICE_BYTES):  # clients limit the size of a message
            piece = data[start : start + SLICE_BYTES]
            if socket.ws_protocol == _BASE64:
                await socket.send_str(base64.b64encode(piece).decode())
            else:
                await socket.send_bytes(piece)
    await socket.close()
