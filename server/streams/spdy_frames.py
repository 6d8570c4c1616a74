"""SPDY/3.1's frames, as far as Kubernetes uses them: bytes in, frames out, and no I/O.

Kubernetes' clients and servers ignore flow control, priorities and settings, so those frames are skipped.
"""

import struct
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from .spdy_dictionary import DICTIONARY

MAX_HEADER_BYTES = 64 * 1024
_HEAD = struct.Struct("!II")
_CONTROL, _VERSION, _FIN = 0x8000_0000, 3, 1


class ProtocolError(Exception):
    """The connection cannot go on."""


class Kind(IntEnum):
    DATA = 0
    SYN_STREAM = 1
    SYN_REPLY = 2
    RST_STREAM = 3
    PING = 6
    GOAWAY = 7
    HEADERS = 8


_HEADERS_AT = {Kind.SYN_STREAM: 10, Kind.SYN_REPLY: 4, Kind.HEADERS: 4}
_CONTROL_KINDS = frozenset(Kind) - {Kind.DATA}


class Frame(NamedTuple):
    kind: Kind
    number: int  # of the stream, or of the ping
    is_last: bool = False
    data: bytes = b""
    headers: dict[str, str] = {}


class FrameReader:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._inflater = zlib.decompressobj(zdict=DICTIONARY)

    def feed(self, data: bytes) -> Iterator[Frame]:
        """Raises ProtocolError."""
        self._buffer += data
        while len(self._buffer) >= _HEAD.size:
            first, second = _HEAD.unpack_from(self._buffer)
            if first & _CONTROL and (first ^ _CONTROL) >> 16 != _VERSION:
                raise ProtocolError("this is not version 3 of SPDY")
            if len(self._buffer) < (end := _HEAD.size + (second & 0xFF_FFFF)):
                return
            body, is_last = bytes(self._buffer[_HEAD.size : end]), bool(second >> 24 & _FIN)
            del self._buffer[:end]
            if not first & _CONTROL:
                yield Frame(Kind.DATA, first, is_last, body)
            elif first & 0xFFFF in _CONTROL_KINDS:
                yield self._control_frame(Kind(first & 0xFFFF), is_last, body)

    def _control_frame(self, kind: Kind, is_last: bool, body: bytes) -> Frame:
        if len(body) < _HEADERS_AT.get(kind, 4):
            raise ProtocolError(f"a {kind.name} frame is cut short")
        # All header blocks are one compressed stream, so even one that is of no use must be read.
        headers = self._headers(body[_HEADERS_AT[kind] :]) if kind in _HEADERS_AT else {}
        return Frame(kind, int.from_bytes(body[:4]), is_last, headers=headers)

    def _headers(self, compressed: bytes) -> dict[str, str]:
        try:
            block = self._inflater.decompress(compressed, MAX_HEADER_BYTES + 1)
        except zlib.error as error:
            raise ProtocolError(f"headers cannot be decompressed: {error}") from None
        if len(block) > MAX_HEADER_BYTES:
            raise ProtocolError(f"headers are longer than {MAX_HEADER_BYTES} bytes")
        words = list(_words(block[4:]))
        if len(words) != 2 * int.from_bytes(block[:4]):
            raise ProtocolError("headers are not as many as they claim")
        return {name.lower(): value.partition("\0")[0] for name, value in zip(words[::2], words[1::2], strict=True)}


def _words(block: bytes) -> Iterator[str]:
    end = 0
    while end < len(block):
        start, end = end + 4, end + 4 + int.from_bytes(block[end : end + 4])
        if end > len(block):
            raise ProtocolError("a header is cut short")
        yield block[start:end].decode(errors="replace")


class FrameWriter:
    def __init__(self) -> None:
        self._deflater = zlib.compressobj(zdict=DICTIONARY)

    def reply(self, stream: int) -> bytes:
        no_headers = self._deflater.compress(bytes(4)) + self._deflater.flush(zlib.Z_SYNC_FLUSH)
        return control_frame(Kind.SYN_REPLY, stream, no_headers)


def data_frame(stream: int, data: bytes, *, is_last: bool = False) -> bytes:
    return _HEAD.pack(stream, is_last << 24 | len(data)) + data


def control_frame(kind: Kind, number: int, rest: bytes = b"") -> bytes:
    return _HEAD.pack(_CONTROL | _VERSION << 16 | kind, 4 + len(rest)) + number.to_bytes(4) + rest
