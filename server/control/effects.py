"""What a fault does to one request."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from ...registry.gocompat.text import dump_json
from ...registry.meta import errors
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, Qualified
from ...registry.meta.users import Access
from ..responses import encoded_response
from ..transport.heads import PHRASES
from ..transport.messages import AnyResponse, HttpRequest

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    406: "NotAcceptable",
    409: "Conflict",
    410: "Expired",
    413: "RequestEntityTooLarge",
    415: "UnsupportedMediaType",
    422: "Invalid",
    429: "TooManyRequests",
    500: "InternalError",
    503: "ServiceUnavailable",
    504: "Timeout",
}
# A killed function is interrupted only after a moment. Kept waiting until then, it cannot act on its lost answer.
_DYING_SECONDS = 0.5


class AnswerLost(ConnectionError):
    """The connection has been cut on purpose."""


@dataclass(frozen=True, slots=True)
class Effect:
    status: int | None = None
    message: str = ""
    retry_after: int | None = None
    delay: float = 0
    lose_answer: bool = False
    lag: float = 0
    crash: Callable[[], None] | None = None  # kills the sender

    def __str__(self) -> str:
        waits = (self.delay and f"delay {self.delay:g}s", self.lag and f"lag {self.lag:g}s")
        parts = (*waits, self.lose_answer and "lost answer", self.crash and "crash", self.status)
        return ", ".join(str(part) for part in parts if part)

    async def inflict(
        self, http: HttpRequest, access: Access, serve: Callable[[], Awaitable[AnyResponse]]
    ) -> AnyResponse:
        if self.lag:
            from ..watch_stream import lagging

            serve = partial(lagging, self.lag, serve)
        if access.verb == "watch" and self.lose_answer:
            return await self._cut_watch(http, serve)
        await asyncio.sleep(self.delay)
        if self.crash:
            await serve()
            self.crash()
            await asyncio.sleep(_DYING_SECONDS)
            raise _cut(http)
        if not (self.status or self.lose_answer):
            return await serve()
        if self.lose_answer:
            await serve()
        if self.status is None:
            raise _cut(http)
        error = self._error(self.status, access)
        if access.verb == "watch" and error.code == 410:  # as on the real server, the stream itself says so
            return encoded_response(dump_json({"type": "ERROR", "object": error.status}) + b"\n")
        raise error

    async def _cut_watch(self, http: HttpRequest, serve: Callable[[], Awaitable[AnyResponse]]) -> AnyResponse:
        """The delay is how long the watch lives."""
        try:
            async with asyncio.timeout(self.delay):
                return await serve()
        except TimeoutError:
            raise _cut(http) from None

    def _error(self, code: int, access: Access) -> ApiError:
        resource = Qualified(access.group, access.resource)
        if code == 409:
            usual = (errors.already_exists if access.verb == "create" else errors.conflict)(resource, access.name)
        elif code == 404:
            usual = errors.not_found(resource, access.name)
        else:
            text = "too old resource version" if code == 410 else PHRASES.get(code, "Error")
            usual = ApiError(code, _REASONS.get(code, ""), f"{text} (a fault injected by kubesim)")
        details: Object = dict(usual.details or {})
        if self.retry_after or code == 429:
            details["retryAfterSeconds"] = self.retry_after or 1
        return ApiError(code, usual.reason, self.message or usual.message, details or None)


def _cut(http: HttpRequest) -> AnswerLost:
    http.transport.abort()
    return AnswerLost()
