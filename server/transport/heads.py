"""The heads of plain requests and of their responses. Nothing is refused here: what is not plain is left to aiohttp.

A plain request is HTTP/1.1 in printable ASCII, names no header twice, and gives the length of any body.
"""

import re
import time
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus

from multidict import CIMultiDict, CIMultiDictProxy, MultiDict, MultiDictProxy, MultiMapping

from ...registry.meta.memo import remember
from .messages import Response

PHRASES = {status.value: status.phrase for status in HTTPStatus}
_LONGEST_HEAD = 16 * 1024
_LONGEST_BODY = 3 * 2**20
_KEPT_HEADER_BLOCKS = 16
_REQUEST_LINE = re.compile(r'(GET|POST|PUT|PATCH|DELETE) (/[!"$-~]*) HTTP/1\.1(?=\r\n)')
_LENGTH = re.compile(r"\r\n[Cc]ontent-[Ll]ength: ([0-9]{1,7})(?=\r\n|\Z)")
_HEADER_BLOCK = re.compile(r"(?:\r\n[A-Za-z0-9-]+:[ -~]*){1,64}")
_UNUSUAL = {"content-length", "expect", "proxy-connection", "sec-websocket-key1", "transfer-encoding", "upgrade"}
_NO_QUERY: MultiMapping[str] = MultiDictProxy(MultiDict())

Head = tuple[str, str, MultiMapping[str], int, int]  # the method, URL and headers, and where the body starts and ends


class HeadReader:
    """For one connection. A client sends the same few blocks of headers again and again, but for the length."""

    def __init__(self) -> None:
        self._known: dict[str, MultiMapping[str]] = {}

    def read(self, data: bytearray) -> Head | None:
        """None unless the data starts with the whole head of a plain request. Its headers lack Content-Length."""
        size = data.find(b"\r\n\r\n", 0, _LONGEST_HEAD)
        if size < 0 or not (line := _REQUEST_LINE.match(text := data[:size].decode("latin-1"))):
            return None
        block, length = text[line.end() :], 0
        if block not in self._known and (found := _LENGTH.search(block)):
            block, length = block[: found.start()] + block[found.end() :], int(found[1])
        headers = self._known.get(block) or self._learn(block)
        if headers is None or length > _LONGEST_BODY:
            return None
        return line[1], line[2], headers, size + 4, size + 4 + length

    def _learn(self, block: str) -> MultiMapping[str] | None:
        if not _HEADER_BLOCK.fullmatch(block):
            return None
        lines = (line.partition(":") for line in block.split("\r\n")[1:])
        headers = CIMultiDict((name, value.strip()) for name, _, value in lines)
        names = set(map(str.lower, headers))
        if len(names) < len(headers) or "host" not in names or names & _UNUSUAL:
            return None
        if headers.get("Connection", "close").lower() not in ("close", "keep-alive"):
            return None
        return remember(self._known, block, CIMultiDictProxy(headers), limit=_KEPT_HEADER_BLOCKS)


def split_url(url: str) -> tuple[str, MultiMapping[str]]:
    """The path and the query, decoded."""
    path, _, query = url.partition("?")
    if "%" in url or "+" in url:
        from yarl import URL

        decoded = URL.build(path=path, query_string=query, encoded=True)
        return decoded.path, decoded.query
    return path, MultiDict([pair.partition("=")[::2] for pair in query.split("&") if pair]) if query else _NO_QUERY


def response_head(response: Response, size: int) -> bytes:
    head = _first_lines(response.status, response.content_type, int(time.time()))
    for name, value in response.headers:
        if "\r" in value or "\n" in value:
            raise ValueError(f"the header {name} has a line break")
        head += f"{name}: {value}\r\n".encode(errors="ignore")
    return head + b"\r\n" if response.status == 304 else b"%bContent-Length: %d\r\n\r\n" % (head, size)


@lru_cache(maxsize=16)
def _first_lines(status: int, content_type: str, now: int) -> bytes:
    lines = f"HTTP/1.1 {status} {PHRASES.get(status, '')}\r\nDate: {formatdate(now, usegmt=True)}\r\n"
    return (f"{lines}Content-Type: {content_type}\r\n" if content_type else lines).encode()
