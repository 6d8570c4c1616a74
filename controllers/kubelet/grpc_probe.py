"""One call of grpc.health.v1.Health/Check. The answer is in the body, so no header need be decoded."""

import asyncio
import socket
from contextlib import closing

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RST_STREAM, _SETTINGS, _GOAWAY = 0, 1, 3, 4, 7
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_MAX_FRAME = 2**14
_STATES = {b"": "UNKNOWN", b"\x08\x01": "SERVING", b"\x08\x02": "NOT_SERVING", b"\x08\x03": "SERVICE_UNKNOWN"}


async def check_health(connection: socket.socket, authority: str, service: str) -> str:
    """The serving status. Raises OSError or EOFError."""
    reader, writer = await asyncio.open_connection(sock=connection)
    with closing(writer):
        writer.write(_PREFACE + _frame(_SETTINGS, 0, 0) + _request(authority, service))
        body = b""
        while len(body) < 5 + min(int.from_bytes(body[1:5]), 2):
            kind, flags, payload = await _read_frame(reader)
            if kind == _SETTINGS and not flags & _ACK:
                writer.write(_frame(_SETTINGS, _ACK, 0))
            elif kind == _DATA:
                body += payload
            elif kind in (_RST_STREAM, _GOAWAY) or (kind == _HEADERS and flags & _END_STREAM):
                raise ConnectionError("the server answered with an error, and not with a serving status")
        return _STATES.get(body[5:7], "UNKNOWN")


async def _read_frame(reader: asyncio.StreamReader) -> tuple[int, int, bytes]:
    head = await reader.readexactly(9)
    if (length := int.from_bytes(head[:3])) > _MAX_FRAME:
        raise ConnectionError("the server does not speak HTTP/2")
    return head[3], head[4], await reader.readexactly(length)


def _request(authority: str, service: str) -> bytes:
    headers = {
        ":method": "POST",
        ":scheme": "http",
        ":path": "/grpc.health.v1.Health/Check",
        ":authority": authority,
        "content-type": "application/grpc",
        "te": "trailers",
    }
    # Each is a literal of less than 127 bytes, which HPACK prefixes with its length and nothing else.
    block = b"".join(b"\0" + _sized(name.encode()) + _sized(value.encode()) for name, value in headers.items())
    message = b"\n" + _sized(service.encode()) if service else b""
    call = b"\0" + len(message).to_bytes(4) + message
    return _frame(_HEADERS, _END_HEADERS, 1, block) + _frame(_DATA, _END_STREAM, 1, call)


def _sized(data: bytes) -> bytes:
    prefix, left = b"", len(data)
    while left > 0x7F:
        prefix, left = prefix + bytes([left & 0x7F | 0x80]), left >> 7
    return prefix + bytes([left]) + data


def _frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload
