"""Messages between kubesim and its launcher: a length, JSON, and file descriptors beside them."""

import json
import socket
from collections.abc import Sequence
from typing import Any

Message = dict[str, Any]
MAX_DESCRIPTORS = 253  # that Linux passes at once
_HEADER_BYTES = 4


def send(channel: socket.socket, message: Message, descriptors: Sequence[int] = ()) -> None:
    body = json.dumps(message).encode()
    header = len(body).to_bytes(_HEADER_BYTES)
    if descriptors:
        socket.send_fds(channel, [header], descriptors)
    else:
        channel.sendall(header)
    channel.sendall(body)


def receive(channel: socket.socket) -> tuple[Message, list[int]]:
    """Raises ConnectionError when the other side has gone."""
    header, descriptors, _, _ = socket.recv_fds(channel, _HEADER_BYTES, MAX_DESCRIPTORS)
    body = bytearray()
    while len(body) < int.from_bytes(header) and (more := channel.recv(int.from_bytes(header) - len(body))):
        body += more
    if not header or len(body) < int.from_bytes(header):
        raise ConnectionError("the launcher has stopped")
    return json.loads(body), descriptors
