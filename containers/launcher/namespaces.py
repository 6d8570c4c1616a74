"""Pods' network and IPC namespaces, by number. The launcher is always in the one that it was last asked about."""

import itertools
import os
import socket

from . import linux


class Namespaces:
    def __init__(self) -> None:
        self._held: dict[int, list[int]] = {}
        self._numbers = itertools.count(1)

    def create(self, sysctls: dict[str, str]) -> tuple[int, int]:
        """Its number, and a descriptor of its network."""
        linux.unshare(linux.NETWORK | linux.IPC)
        for path, value in sysctls.items():
            _set_sysctl(path, value)
        number = next(self._numbers)
        self._held[number] = [os.open(f"/proc/self/ns/{kind}", os.O_RDONLY) for kind in ("net", "ipc")]
        return number, os.dup(self._held[number][0])

    def enter(self, number: int) -> None:
        for descriptor in self._held[number]:
            linux.enter(descriptor)

    def remove(self, number: int) -> None:
        for descriptor in self._held.pop(number):
            os.close(descriptor)

    def socket(self, number: int, family: int, kind: int) -> int:
        """A socket stays in the network that it was made in, whoever holds it."""
        self.enter(number)
        return socket.socket(family, kind).detach()


def _set_sysctl(path: str, value: str) -> None:
    try:
        with open(f"/proc/sys/{path}", "w") as file:
            file.write(value)
    except OSError as error:
        raise OSError(error.errno, f"cannot set the sysctl {path.replace('/', '.')}: {error.strerror}") from None
