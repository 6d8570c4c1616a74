"""Calls out: to a webhook or a provider that the user registered, over TLS, and to nowhere else."""

import base64
import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import aiohttp

from ..meta.memo import remember
from ..meta.objects import Object

MAX_ANSWER_BYTES = 16 * 2**20
_KEPT_CONTEXTS = 64


class DialError(Exception):
    """The call was not made, or brought no answer."""


class DialTimeout(DialError):
    pass


class Answer(NamedTuple):
    code: int
    body: bytes
    content_type: str


def _connection_fault(error: aiohttp.ClientConnectorError) -> str:
    """The common ones in Go's words, which people search for."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "")
        if "issuer" in why or "self-signed" in why or "signature" in why:
            why = "certificate signed by unknown authority"
        return f"tls: failed to verify certificate: x509: {why}"
    if isinstance(error.os_error, ConnectionRefusedError):
        return f"dial tcp {error.host}:{error.port}: connect: connection refused"
    return str(error)


class Dialer:
    """It follows no redirect and uses no proxy."""

    def __init__(self, services: Mapping[str, str]) -> None:
        self._services = services
        self._contexts: dict[tuple[str, ssl.TLSVersion], ssl.SSLContext] = {}

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar())

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    async def call(
        self,
        config: Object,
        body: bytes,
        timeout: float,
        query: str = "",
        minimum_tls: ssl.TLSVersion = ssl.TLSVersion.TLSv1_2,
    ) -> Answer:
        """POST JSON to a client config (`url` or `service`, and `caBundle`)."""
        url, server_name = self._locate(config)
        try:
            async with self._session.post(
                f"{url}?{query}" if query else url,
                data=body,
                headers={"Content-Type": "application/json", "Accept": "application/json, */*"},
                ssl=self._context(config.get("caBundle") or "", minimum_tls),
                server_hostname=server_name if url.startswith("https:") else None,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=timeout, ceil_threshold=3600),
            ) as response:
                answer = bytearray()
                async for chunk in response.content.iter_any():
                    answer += chunk
                    if len(answer) > MAX_ANSWER_BYTES:
                        raise DialError(f"the answer is longer than {MAX_ANSWER_BYTES} bytes")
                return Answer(response.status, bytes(answer), response.headers.get("Content-Type", ""))
        except TimeoutError:
            raise DialTimeout("context deadline exceeded") from None
        except aiohttp.ClientConnectorError as error:
            raise DialError(_connection_fault(error)) from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise DialError(str(error)) from error

    def _locate(self, config: Object) -> tuple[str, str | None]:
        """The URL, and the name that the certificate must have if that is not the URL's host."""
        service = config.get("service")
        if service is None:
            return config["url"], None
        key = f"{service['namespace']}/{service['name']}"
        if key not in self._services:
            raise DialError(f'service "{service["name"]}" not found; map it with --service {key}=URL')
        url = self._services[key].rstrip("/") + (service.get("path") or "/")
        return url, f"{service['name']}.{service['namespace']}.svc"

    def _context(self, bundle: str, minimum_tls: ssl.TLSVersion) -> ssl.SSLContext:
        if (bundle, minimum_tls) not in self._contexts:
            context = ssl.create_default_context(cadata=base64.b64decode(bundle).decode() or None)
            # As in Go: the bundle may hold the server's own certificate, and need not keep to RFC 5280's letter.
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
            context.minimum_version = minimum_tls
            remember(self._contexts, (bundle, minimum_tls), context, limit=_KEPT_CONTEXTS)
        return self._contexts[bundle, minimum_tls]
