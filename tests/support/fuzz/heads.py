"""Random input for the reader of plain requests, with aiohttp's parser as the judge."""

import asyncio
from contextlib import closing
from unittest.mock import NonCallableMock

from aiohttp.http import HttpRequestParser, HttpVersion11

from kubesim.server.transport.heads import HeadReader, split_url

from .wire import damaged

URL_PIECES = [*"/?&=+%#;:@[]\\{|~.", "a", "//", "/../", "%2F", "%2b", "%20", "%ff", "%C3%A9", "watch=1"]
HEADERS = ["Accept: */*", "accept:a", "User-Agent:  a b ", "X-Empty:", "Connection: close", "Connection: Keep-Alive"]
HEADERS += ["Content-Length: 2", "content-length: 02", "CONTENT-LENGTH: 1", "Transfer-Encoding: chunked", "Host: b"]
HEADERS += ["Connection: upgrade", "Upgrade: websocket", "Proxy-Connection: close", "Content-Encoding: gzip"]
PIECES = [*"\r\n\t :,+-0\0\x7f\xe9", "\r\n", "\r\n ", "\r\nContent-Length: 1", "HTTP/1.0"]


def any_request(rng):
    method, url = rng.choice(["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]), rng.choices(URL_PIECES, k=6)
    lines = [f"{method} /{''.join(url)} HTTP/1.1", "Host: a", *rng.choices(HEADERS, k=rng.randrange(4))]
    data = "\r\n".join([*lines, "", "{}"]).encode()
    return damaged(rng, data, PIECES) if rng.random() < 0.6 else data


def plain_requests(rng):
    """Whatever is read as plain, aiohttp takes too, and reads the same way."""
    reader, data = HeadReader(), any_request(rng)
    reader.read(bytearray(any_request(rng)))  # what it remembers must not matter
    if (head := reader.read(bytearray(data))) is None:
        return
    method, url, headers, start, end = head
    with closing(asyncio.new_event_loop()) as loop:
        parser = HttpRequestParser(NonCallableMock(), loop, 2**22, auto_decompress=False)
        ((message, body),), upgraded, _ = parser.feed_data(data[:end].ljust(end))
        assert body.is_eof() and body.read_nowait() == data[start:end].ljust(end - start)
    assert (message.method, message.path, message.version, upgraded) == (method, url, HttpVersion11, False)
    assert message.should_close == (headers.get("Connection", "").lower() == "close")
    theirs = [(name.lower(), value) for name, value in message.headers.items() if name.lower() != "content-length"]
    assert [(name.lower(), value) for name, value in headers.items()] == theirs
    path, query = split_url(url)
    assert (path, list(query.items())) == (message.url.path, list(message.url.query.items()))


TARGETS = {"plain_requests": plain_requests}
