"""A request and its response as the routes see them, whichever way the request came."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from multidict import MultiMapping

from .tls import TlsTransport

if TYPE_CHECKING:
    from aiohttp import web


class NeedsAiohttp(Exception):
    """Raised for a plain request before anything is done about it. It then comes again, through aiohttp."""


@dataclass(slots=True)
class HttpRequest:
    method: str
    raw_path: str  # with the query
    path: str
    query: MultiMapping[str]
    headers: MultiMapping[str]
    transport: TlsTransport
    read: Callable[[int], Awaitable[bytes]]  # the body, or as much of it as shows that it is past this limit
    full: "web.BaseRequest | None" = None

    @property
    def host(self) -> str:
        return self.headers["Host"] if self.full is None else self.full.host

    def for_streaming(self) -> "web.BaseRequest":
        if self.full is None:
            raise NeedsAiohttp
        return self.full


class LongBody(NamedTuple):
    size: int
    slices: Iterable[bytes]

    @classmethod
    def of(cls, slices: list[bytes]) -> "LongBody":
        return cls(sum(map(len, slices)), slices)


@dataclass(slots=True)
class Response:
    """One that is known in full, and has not been sent yet."""

    body: bytes | LongBody = b""
    status: int = 200
    content_type: str = ""
    headers: tuple[tuple[str, str], ...] = ()


class AnyResponse(Protocol):
    """A `Response`, or a stream of aiohttp's."""

    @property
    def status(self) -> int: ...


Handler = Callable[[HttpRequest], Awaitable[AnyResponse]]
