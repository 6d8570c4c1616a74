"""aiohttp's server, for streams, upgrades, chunked bodies, and requests that are malformed or past a limit."""

import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import cast

from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError

from ...registry.meta import errors
from .messages import Handler, HttpRequest, LongBody, Response
from .tls import TlsTransport

_MAX_HEADER_BYTES = 2**16

# aiohttp reports each malformed request with a traceback that may quote its headers, and so a token.
_silent = logging.Logger("kubesim.http", logging.CRITICAL)


def full_server(handle: Handler) -> web.Server:
    return web.Server(
        partial(_serve, handle),
        handler_cancellation=True,
        access_log=None,
        logger=_silent,
        auto_decompress=False,
        max_line_size=_MAX_HEADER_BYTES,
        max_field_size=_MAX_HEADER_BYTES,
    )


async def _serve(handle: Handler, http: web.BaseRequest) -> web.StreamResponse:
    if http.transport is None:
        raise ConnectionResetError
    transport, read = cast(TlsTransport, http.transport), partial(_read_body, http)
    request = HttpRequest(http.method, http.raw_path, http.path, http.query, http.headers, transport, read, http)
    answer = await handle(request)
    return _converted(answer) if isinstance(answer, Response) else cast(web.StreamResponse, answer)


async def _read_body(http: web.BaseRequest, limit: int) -> bytes:
    send_continue(http)
    chunks, size = [], 0
    try:
        while size <= limit and (chunk := await http.content.readany()):
            chunks.append(chunk)
            size += len(chunk)
    except (web.RequestPayloadError, HttpProcessingError):
        raise errors.bad_request("the body of the request is cut short or badly chunked") from None
    return b"".join(chunks)


def send_continue(http: web.BaseRequest) -> None:
    """To a client that waits for leave to send its body."""
    if http.headers.get("Expect", "").lower() == "100-continue" and http.transport and http.version == HttpVersion11:
        http.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")


def _converted(response: Response) -> web.Response:
    body, headers = response.body, list(response.headers)
    if response.content_type:
        headers.append(("Content-Type", response.content_type))
    if isinstance(body, LongBody):
        headers.append(("Content-Length", str(body.size)))
        return web.Response(body=_slices(body), status=response.status, headers=headers)
    return web.Response(body=body, status=response.status, headers=headers)


async def _slices(body: LongBody) -> AsyncIterator[bytes]:
    for data in body.slices:
        yield data
