"""The addresses of pods, and those of their nodes. None is an address of the host's."""

import socket
from collections import defaultdict
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address
from itertools import filterfalse
from typing import NamedTuple

from ...registry.meta.addresses import parse_cidr, parse_ip
from ...registry.meta.objects import Object


class _Range(NamedTuple):
    first: int
    size: int


_COUNT = 12 * 2**16 - 2  # up to the end of 10.0.0.0/8
_SHARED = {4: _Range(int(IPv4Address("10.244.0.2")), _COUNT), 6: _Range(int(IPv6Address("fd00:10:244::2")), _COUNT)}


def addresses_of(pod: Object | None) -> list[str]:
    return [entry["ip"] for entry in pod["status"].get("podIPs", ()) if "ip" in entry] if pod else []


def address_fields(field: str, addresses: list[str]) -> Object:
    return {field: addresses[0], f"{field}s": [{"ip": address} for address in addresses]} if addresses else {}


def node_addresses(node: Object) -> tuple[list[str], list[str]]:
    """The first of each family, internal ones before external ones; and those that are malformed."""
    entries = node["status"].get("addresses", ())
    return _sort_out(tuple(e["address"] for kind in ("InternalIP", "ExternalIP") for e in entries if e["type"] == kind))


@lru_cache(1024)
def _sort_out(texts: tuple[str, ...]) -> tuple[list[str], list[str]]:
    by_family: dict[int, str] = {}
    for address in filter(None, map(parse_ip, texts)):
        by_family.setdefault(address.version, str(address))
    return list(by_family.values()), [text for text in texts if parse_ip(text) is None]


class Addresses:
    """Hands them out in turn, so that one which was just given back is not used again soon."""

    def __init__(self, families: list[int]) -> None:
        self._families = families
        self._numbers: dict[str, list[int]] = {}  # by the pod's uid
        self._taken: set[int] = set()
        self._next: defaultdict[_Range, int] = defaultdict(int)
        self._full: set[_Range] = set()  # until any address is given back

    def pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and not (new and new["metadata"]["uid"] == old["metadata"]["uid"]):
            self._hold(old, [])
        if new and "podIPs" in new["status"] and new["metadata"]["uid"] not in self._numbers:
            self._hold(new, [int(address) for address in filter(None, map(parse_ip, addresses_of(new)))])

    def take(self, pod: Object, node: Object) -> list[str]:
        """One of each of the cluster's families: from the node's range or, if that is full, from the cluster's."""
        own = _ranges(tuple(node["spec"].get("podCIDRs", ())))
        numbers = [self._free(own.get(family)) or self._free(_SHARED[family]) for family in self._families]
        self._hold(pod, numbers)
        return list(map(_text, self._families, numbers))

    def _hold(self, pod: Object, numbers: list[int]) -> None:
        if held := self._numbers.pop(pod["metadata"]["uid"], None):
            self._taken.difference_update(held)
            self._full.clear()
        if numbers:
            self._numbers[pod["metadata"]["uid"]] = numbers
            self._taken.update(numbers)

    def _free(self, pool: _Range | None) -> int:
        """0 if there is none."""
        if pool is None or pool in self._full:
            return 0
        start, end = pool.first + self._next[pool], pool.first + pool.size
        for part in (range(start, end), range(pool.first, start)):
            if number := next(filterfalse(self._taken.__contains__, part), 0):
                self._next[pool] = number + 1 - pool.first
                return number
        self._full.add(pool)
        return 0


def _text(family: int, number: int) -> str:
    return socket.inet_ntoa(number.to_bytes(4)) if family == 4 else str(IPv6Address(number))


@lru_cache(1024)
def _ranges(cidrs: tuple[str, ...]) -> dict[int, _Range]:
    """Without each network's own address, its gateway's and its last."""
    networks = [parsed[1] for parsed in map(parse_cidr, cidrs) if parsed]
    return {net.version: _Range(int(net.network_address) + 2, net.num_addresses - 3) for net in networks}
