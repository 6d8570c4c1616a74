"""Calls out: to a URL that the user registered or to a pod that kubesim runs, and to nowhere else."""

import asyncio
import ssl
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from ..meta.errors import ApiError
from ..meta.memo import remember
from ..meta.objects import Object
from .destination import Destination, DialError, DialTimeout
from .endpoints import ServiceResolver
from .kubelet_client import KubeletClient
from .tls import trusting_context

if TYPE_CHECKING:
    from aiohttp import ClientResponse, StreamReader

    from .sessions import Sessions

__all__ = ["SKIPPED", "Answer", "Destination", "DialError", "Dialer", "read_answer"]

MAX_ANSWER_BYTES = 16 * 2**20
SKIPPED = "kubesim skipped the webhook"  # how the warning begins
_KEPT_CONTEXTS = 64
_JSON_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, */*"}


class Answer(NamedTuple):
    code: int
    body: bytes
    content_type: str


class Dialer:
    """It follows no redirect and uses no proxy."""

    def __init__(
        self,
        services: Mapping[str, str],
        resolver: ServiceResolver | None = None,
        kubelet_client: KubeletClient | None = None,
    ) -> None:
        self.skips_unmapped = False  # those webhooks whose Service has nothing behind it
        self.dials_urls = True
        self.skipped: dict[str, str] = {}  # what was not called, and why
        self._services = services
        self._resolver = resolver
        self._kubelet_client = kubelet_client or KubeletClient()
        self._contexts: dict[tuple[str, ssl.TLSVersion], ssl.SSLContext] = {}

    @cached_property
    def _sessions(self) -> "Sessions":
        from .sessions import Sessions

        return Sessions(self._kubelet_client)

    async def close(self) -> None:
        if "_sessions" in vars(self):
            await self._sessions.close()

    async def call(
        self,
        config: Object,
        body: bytes,
        timeout: float,
        query: str = "",
        minimum_tls: ssl.TLSVersion = ssl.TLSVersion.TLSv1_2,
    ) -> Answer:
        """POST JSON to a client config (`url` or `service`, and `caBundle`)."""
        if service := config.get("service"):
            destination, path = self.locate(service), quote(service.get("path") or "/", safe="/:@!$&'()*+,;=")
        elif why := self.reason_to_skip(config["url"], config):
            raise DialError(why)
        else:
            destination, path = Destination(config["url"]), ""
        try:
            tls = self._context(config.get("caBundle") or "", minimum_tls)
        except (OSError, ValueError) as error:
            raise DialError(str(error)) from error
        target = f"{path}?{query}" if query else path
        return await read_answer(self.exchange(destination, "POST", target, _JSON_HEADERS, body, tls), timeout)

    def reason_to_skip(self, webhook: str, config: Object) -> str:
        """Empty if it is to be called. Otherwise the webhook is added to `skipped`."""
        service = config.get("service")
        if service and self.skips_unmapped and not self._may_answer(service):
            key = f"{service['namespace']}/{service['name']}"
            self.skipped[webhook] = f"nothing runs behind its Service; map that with --service {key}=URL"
        elif not service and not self.dials_urls:
            self.skipped[webhook] = "a URL is called only with --call-urls"
        else:
            return ""
        return self.skipped[webhook]

    def _may_answer(self, service: Object) -> bool:
        try:
            backend = self.locate(service).backend
        except DialError:
            return False
        kubelet = self._kubelet_client.connected
        return backend is None or (kubelet is not None and kubelet.runs_code(backend.pod))

    def is_mapped(self, service: Object) -> bool:
        return f"{service['namespace']}/{service['name']}" in self._services

    def locate(self, service: Object) -> Destination:
        """Where the user has mapped a `service` reference, or else a ready pod of that Service."""
        namespace, name = service["namespace"], service["name"]
        key, server_name = f"{namespace}/{name}", f"{name}.{namespace}.svc"
        if key in self._services:
            return Destination(self._services[key].rstrip("/"), server_name)
        try:
            backend = self._resolver.resolve(namespace, name, service["port"]) if self._resolver else None
        except ApiError as error:
            if error.code != 404:
                raise DialError(f"{error}; run its pods, or map it with --service {key}=URL") from None
            backend = None
        if backend is None:
            raise DialError(f'service "{name}" not found; map it with --service {key}=URL')
        return Destination(f"https://{backend.address}", server_name, backend)

    def exchange(
        self,
        destination: Destination,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: "bytes | StreamReader | None",
        tls: ssl.SSLContext,
    ) -> AbstractAsyncContextManager["ClientResponse"]:
        """`target` is the path and the query, escaped. Raises DialError."""
        return self._sessions.exchange(destination, method, target, headers, body, tls)

    def _context(self, bundle: str, minimum_tls: ssl.TLSVersion) -> ssl.SSLContext:
        if (bundle, minimum_tls) not in self._contexts:
            context = trusting_context(bundle)
            context.minimum_version = minimum_tls
            remember(self._contexts, (bundle, minimum_tls), context, limit=_KEPT_CONTEXTS)
        return self._contexts[bundle, minimum_tls]


async def read_answer(exchange: AbstractAsyncContextManager["ClientResponse"], timeout: float) -> Answer:
    try:
        async with asyncio.timeout(timeout), exchange as response:
            answer = bytearray()
            async for chunk in response.content.iter_any():
                answer += chunk
                if len(answer) > MAX_ANSWER_BYTES:
                    raise DialError(f"the answer is longer than {MAX_ANSWER_BYTES} bytes")
            return Answer(response.status, bytes(answer), response.headers.get("Content-Type", ""))
    except TimeoutError:
        raise DialTimeout("context deadline exceeded") from None
