"""One GET of a probe or a hook. The URL's host is never looked up: the socket comes from the pod."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from yarl import URL

from ...registry.egress.tls import unverified_context
from ...registry.meta.objects import Object

Dial = Callable[[int], Awaitable[socket.socket]]

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 10
_MAX_BODY = 10 * 1024


class _Connector(aiohttp.BaseConnector):
    def __init__(self, dial: Dial) -> None:
        super().__init__(force_close=True)
        self._dial = dial

    async def _create_connection(self, req: aiohttp.ClientRequest, traces: Any, timeout: Any) -> ResponseHandler:
        tls: dict[str, Any] = {"ssl": unverified_context(), "server_hostname": ""} if req.is_ssl() else {}
        connection = await self._dial(req.port or 0)
        return (await asyncio.get_running_loop().create_connection(self._factory, sock=connection, **tls))[1]


async def get(dial: Dial, url: str, headers: Iterable[Object], agent: str) -> tuple[int, str]:
    """The status and the body. Redirects are followed as long as they stay on the host. Raises OSError."""
    given = [(header["name"], header["value"]) for header in headers]
    session = aiohttp.ClientSession(
        connector=_Connector(dial), headers={"User-Agent": agent}, skip_auto_headers=["Accept-Encoding"]
    )
    try:
        async with session:
            return await _follow(session, URL(url), given)
    except aiohttp.ServerDisconnectedError:
        raise ConnectionError("EOF") from None
    except (aiohttp.ClientError, ValueError) as error:
        cause = error.__cause__
        raise (cause if isinstance(cause, OSError) else ConnectionError(str(error))) from None


async def _follow(session: aiohttp.ClientSession, url: URL, headers: list[tuple[str, str]]) -> tuple[int, str]:
    for _ in range(_MAX_REDIRECTS):
        async with session.get(url, headers=headers, allow_redirects=False) as response:
            location = response.headers.get("Location") if response.status in _REDIRECTS else None
            if not location or (following := url.join(URL(location))).host != url.host:
                return response.status, (await response.content.read(_MAX_BODY)).decode(errors="replace")
            url = following
    raise ConnectionError(f"stopped after {_MAX_REDIRECTS} redirects")
