"""The wire format of an authoritative DNS server."""

import asyncio
import socket
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

A, CNAME, PTR, AAAA, SRV = 1, 5, 12, 28, 33
_HEADER = struct.Struct("!6H")
_RESPONSE, _AUTHORITATIVE, _TRUNCATED, _RECURSION_DESIRED, _RECURSION_AVAILABLE = 0x8000, 0x400, 0x200, 0x100, 0x80
_NO_SUCH_NAME, _INTERNET = 3, 1
_TTL, _MAX_ALIASES = 5, 8
_UDP_BYTES, _TCP_BYTES = 512, 2**16 - 1


class Record(NamedTuple):
    kind: int
    data: bytes
    target: str = ""  # of an alias


def address_record(address: str) -> Record:
    return Record(AAAA if ":" in address else A, ip_address(address).packed)


def name_record(kind: int, name: str) -> Record:
    return Record(kind, _encoded(name), name.removesuffix(".").lower())


def service_record(weight: int, port: int, name: str) -> Record:
    return Record(SRV, struct.pack("!3H", 0, weight, port) + _encoded(name))


# All the records of a name, which is in lower case and has no last dot. None if there is no such name.
Zone = Callable[[str], Sequence[Record] | None]


def serve_datagram(zone: Zone, listener: socket.socket) -> None:
    with suppress(OSError, ValueError):
        query, client = listener.recvfrom(4096)
        listener.sendto(_answer(zone, query, _UDP_BYTES), client)


async def serve_connection(zone: Zone, client: socket.socket, _: str) -> None:
    loop, received = asyncio.get_running_loop(), b""
    with suppress(ValueError):
        while more := await loop.sock_recv(client, 4096):
            received += more
            while len(received) >= (end := 2 + int.from_bytes(received[:2])):
                answer, received = _answer(zone, received[2:end], _TCP_BYTES), received[end:]
                await loop.sock_sendall(client, len(answer).to_bytes(2) + answer)


def _answer(zone: Zone, query: bytes, room: int) -> bytes:
    """Raises ValueError for what is no query."""
    name, kind, question = _question(query)
    number, asked = _HEADER.unpack_from(query)[:2]
    records = _look_up(zone, name, kind)
    flags = _RESPONSE | _AUTHORITATIVE | _RECURSION_AVAILABLE | asked & _RECURSION_DESIRED
    if records is None:
        records, flags = [], flags | _NO_SUCH_NAME
    while _HEADER.size + len(question) + sum(map(len, records)) > room:
        records, flags = records[: len(records) // 2], flags | _TRUNCATED
    return _HEADER.pack(number, flags, 1, len(records), 0, 0) + question + b"".join(records)


def _question(query: bytes) -> tuple[str, int, bytes]:
    labels, at = [], _HEADER.size
    while at < len(query) and 0 < query[at] < 64:
        labels.append(query[at + 1 : (at := at + 1 + query[at])])
    if len(query) < at + 5 or query[at] or at > _HEADER.size + 255:
        raise ValueError("not a query")
    name = b".".join(labels).decode("ascii").lower()
    return name, int.from_bytes(query[at + 1 : at + 3]), query[_HEADER.size : at + 5]


def _look_up(zone: Zone, name: str, kind: int) -> list[bytes] | None:
    """Aliases are followed for as long as they stay in the zone."""
    answers: list[bytes] = []
    owner = (0xC000 | _HEADER.size).to_bytes(2)  # points to the question's name
    if (records := zone(name)) is None:
        return None
    for _ in range(_MAX_ALIASES):
        found = [record for record in records if record.kind in (kind, CNAME)]
        answers += (owner + struct.pack("!HHIH", r.kind, _INTERNET, _TTL, len(r.data)) + r.data for r in found)
        if kind == CNAME or not found or found[0].kind != CNAME:
            break
        owner, records = found[0].data, zone(found[0].target) or ()
    return answers


def _encoded(name: str) -> bytes:
    labels = name.removesuffix(".").encode().split(b".")
    return b"".join(bytes([len(label)]) + label for label in labels) + b"\0"
