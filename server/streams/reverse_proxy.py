"""Passing a request on, and its answer back, as they flow. Pods' proxies and aggregated APIs share it."""

import ssl
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, cast

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, MultiMapping

from ...registry.egress.dialer import Destination, Dialer, DialError
from ...registry.egress.endpoints import unavailable
from ..transport.full import send_continue
from ..transport.messages import AnyResponse
from .channel import alongside, copy, first_of
from .upgrade import RawPipe, is_upgrade, switch_protocols

_HOP_BY_HOP = frozenset(
    ("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection", "te", "trailer")
) | {"transfer-encoding", "upgrade"}
# The client's credentials are for the API server alone, and only the API server may say who is asking.
_KEPT_BACK = ("authorization", "expect", "impersonate-", "x-remote-")

Relay = Callable[[web.BaseRequest, aiohttp.ClientResponse], Awaitable[AnyResponse]]


def end_to_end(headers: MultiMapping[str]) -> CIMultiDict[str]:
    named = {word.strip().lower() for value in headers.getall("Connection", ()) for word in value.split(",")}
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _HOP_BY_HOP | named)


def forwarded_headers(http: web.BaseRequest) -> CIMultiDict[str]:
    passed = end_to_end(http.headers).items()
    headers = CIMultiDict((name, value) for name, value in passed if not name.lower().startswith(_KEPT_BACK))
    headers["X-Forwarded-For"] = ", ".join([*headers.getall("X-Forwarded-For", ()), http.remote or ""])
    headers["X-Forwarded-Uri"] = http.raw_path.partition("?")[0]
    if is_upgrade(http):
        headers.update({"Connection": "Upgrade", "Upgrade": http.headers.get("Upgrade", "")})
    return headers


async def pass_on(
    dialer: Dialer,
    http: web.BaseRequest,
    destination: Destination,
    path: str,
    *,
    headers: Mapping[str, str],
    tls: ssl.SSLContext,
    relay: Relay,
) -> AnyResponse:
    """`path` is escaped, and has the query. `relay` is given any answer but a switch of protocols."""
    send_continue(http)
    body = http.content if http.body_exists else None
    try:
        async with dialer.exchange(destination, http.method, path, headers, body, tls) as answer:
            return await (_splice if answer.status == 101 and is_upgrade(http) else relay)(http, answer)
    except DialError as error:
        raise unavailable(f"error trying to reach service: {error}") from error


async def relay_as_it_comes(
    http: web.BaseRequest, answer: aiohttp.ClientResponse, headers: Mapping[str, str], start: bytes = b""
) -> web.StreamResponse:
    response = web.StreamResponse(status=answer.status, headers=headers)
    await response.prepare(http)
    try:
        await response.write(start)
        await copy(answer.content.readany, response.write)
    except (aiohttp.ClientError, OSError):
        # It is too late for a Status. Only a cut connection tells the client that the answer is not whole.
        if http.transport:
            http.transport.close()
    return response


async def _splice(http: web.BaseRequest, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    if answer.connection is None or (protocol := answer.connection.protocol) is None:
        raise DialError("the connection was closed after the upgrade")
    backend = RawPipe(protocol)
    protocol.set_parser(backend, cast(Any, answer.content))
    response, client = await switch_protocols(http, answer.headers)
    async with alongside(copy(client.read, backend.write)) as up, alongside(copy(backend.read, client.write)) as down:
        await first_of(up, down)
    return response
