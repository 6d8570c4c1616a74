"""The dialer's HTTP client. It is apart, since most clusters never call out and aiohttp is slow to import."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext
from functools import cached_property

import aiohttp
from yarl import URL

from .destination import Destination, DialError
from .kubelet_client import KubeletClient
from .pod_connector import PodConnector

_NOTHING_LISTENS = " (in kubesim, only a container that runs as a function or a program listens)"


class Sessions:
    def __init__(self, kubelet_client: KubeletClient) -> None:
        self._kubelet_client = kubelet_client

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return _session_on(aiohttp.TCPConnector(limit=0))

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    @asynccontextmanager
    async def exchange(
        self,
        destination: Destination,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: bytes | aiohttp.StreamReader | None,
        tls: ssl.SSLContext,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        backend = destination.backend
        session = _session_on(PodConnector(self._kubelet_client, backend)) if backend else nullcontext(self._session)
        try:
            async with (
                session as opened,
                opened.request(
                    method,
                    URL(str(URL(destination.url)) + target, encoded=True),
                    data=body,
                    headers=headers,
                    ssl=tls,
                    server_hostname=destination.server_name if destination.url.startswith("https:") else None,
                    allow_redirects=False,
                ) as response,
            ):
                yield response
        except aiohttp.ClientConnectorError as error:
            raise DialError(_connection_fault(error, destination)) from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise DialError(str(error)) from error


def _session_on(connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
    """It adds nothing to a request, and changes nothing in an answer."""
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type"),
    )


def _connection_fault(error: aiohttp.ClientConnectorError, destination: Destination) -> str:
    """The common ones in Go's words, which people search for."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return str(error.certificate_error)
    if isinstance(error.os_error, ConnectionRefusedError):
        refused = f"dial tcp {error.host}:{error.port}: connect: connection refused"
        return refused + (_NOTHING_LISTENS if destination.backend else "")
    return str(error)
