"""Who has the host's TCP ports."""

import errno
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..launcher.linux import children_of

_LISTENING = "0A"


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        return error.errno != errno.EADDRINUSE
    return True


def is_served_by(port: int, leaders: Iterable[int]) -> bool:
    """Whether these processes or their descendants listen there, and no other. Only Linux tells."""
    if sys.platform != "linux":
        return True
    listeners = set(_listeners(port))
    return bool(listeners) and listeners <= {link for pid in leaders for link in _open_files(pid)}


def _listeners(port: int) -> Iterator[str]:
    for table in filter(Path.exists, (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))):
        for _, local, _, state, *rest in map(str.split, table.read_text().splitlines()):
            if state == _LISTENING and local.endswith(f":{port:04X}"):
                yield f"socket:[{rest[5]}]"


def _open_files(pid: int) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                yield os.readlink(f"/proc/{pid}/fd/{name}")
    for child in children_of(pid):
        yield from _open_files(child)
