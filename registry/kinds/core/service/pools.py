"""The cluster IPs and node ports that are free.

What is taken is read from the stored objects, so a restart or a restored snapshot needs no repair. Only what a write
in flight has been given is kept here.
"""

import random
from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import chain

from .....storage.log import Log
from ....meta.addresses import Address, Network, family_of, parse_cidr, parse_ip
from ....meta.objects import Object, condition_of
from ....rest.informer import InformerFactory
from ....rest.request import Request
from .traits import cluster_ips, node_ports

IP_ADDRESSES = "ipaddresses.networking.k8s.io"
_NODE_PORTS = range(30000, 32768)
_STATIC_NODE_PORTS = 86
# A dry run reserves nothing, and answers with numbers that no Service can have.
_DRY_RUN_PORT = 32768
_random = random.Random()


class Unavailable(Exception):
    """Its text says why."""


def addresses_of(service: Object | None) -> list[Address]:
    return [address for text in cluster_ips(service["spec"]) if (address := parse_ip(text))] if service else []


def _holdings(service: Object) -> list[Hashable]:
    return [*addresses_of(service), *node_ports(service["spec"]), service["spec"].get("healthCheckNodePort")]


def _open_ranges(service_cidrs: Collection[Object]) -> list[Network]:
    usable = (
        obj
        for obj in service_cidrs
        if "deletionTimestamp" not in obj["metadata"]
        and (condition_of(obj, "Ready") or {}).get("status", "True") == "True"
    )
    return [parsed[1] for obj in usable for text in obj["spec"]["cidrs"] if (parsed := parse_cidr(text))]


class Pools:
    def __init__(self, log: Log, informer: InformerFactory) -> None:
        self._log = log
        self._informer = informer
        self.reserved: set[Hashable] = set()

    def is_taken(self, item: Address | int) -> bool:
        if item in self.reserved or self._informer("services").lookup(_holdings, item):
            return True
        return not isinstance(item, int) and self._log.get(IP_ADDRESSES, str(item)) is not None

    def ranges(self, family: str) -> list[Network]:
        return [
            network
            for network in self._informer("servicecidrs.networking.k8s.io").derived(_open_ranges)
            if family_of(network) == family
        ]


class Reservation:
    """What one attempt at a write has taken. When that ends, the stored Service holds it, or else nothing does."""

    def __init__(self, pools: Pools, request: Request) -> None:
        self._pools = pools
        self._dry_run = request.dry_run
        self._taken: set[Address | int] = set()
        if not self._dry_run:
            request.finishers.append(lambda _: pools.reserved.difference_update(self._taken))

    def take_address(self, address: Address) -> None:
        ranges = self._pools.ranges(family_of(address))
        if not any(int(address) in _hosts(network) for network in ranges):
            if self._dry_run and ranges:
                why = f"The range of valid IPs is {ranges[0]}"
                raise Unavailable(f"the provided IP ({address}) is not in the valid range. {why}")
            raise Unavailable("the provided network does not match the current range")
        if not self._dry_run and not self._take(address):
            raise Unavailable("provided IP is already allocated")

    def take_any_address(self, family: str) -> Address:
        for network in self._pools.ranges(family):
            if self._dry_run:
                return network.network_address
            as_address: Callable[[int], Address] = type(network.network_address)
            static = 0 if network.num_addresses <= 16 else min(max(network.num_addresses // 16, 16), 256)
            for address in map(as_address, _in_order_of_choice(_hosts(network), static)):
                if self._take(address):
                    return address
        raise Unavailable("range is full")

    def take_port(self, port: int) -> None:
        if port not in _NODE_PORTS and not self._dry_run:
            valid = f"{_NODE_PORTS[0]}-{_NODE_PORTS[-1]}"
            raise Unavailable(f"provided port is not in the valid range. The range of valid ports is {valid}")
        if not self._take(port):
            raise Unavailable("provided port is already allocated")

    def take_any_port(self) -> int:
        if self._dry_run:
            port = max((item for item in self._taken if isinstance(item, int)), default=_DRY_RUN_PORT) + 1
            self._taken.add(port)
            return (port + 2**31) % 2**32 - 2**31  # the field has 32 bits
        for port in _in_order_of_choice(_NODE_PORTS, _STATIC_NODE_PORTS):
            if self._take(port):
                return port
        raise Unavailable("range is full")

    def _take(self, item: Address | int) -> bool:
        if item in self._taken or self._pools.is_taken(item):
            return False
        self._taken.add(item)
        if not self._dry_run:
            self._pools.reserved.add(item)
        return True


def _hosts(network: Network) -> range:
    """All but the first address and, in IPv4, the last."""
    return range(int(network.network_address) + 1, int(network.broadcast_address) + (network.version == 6))


def _in_order_of_choice(numbers: range, static: int) -> Iterator[int]:
    """From a random place. The first `static` come last, since people pick those for themselves."""
    for band in (numbers[static:], numbers[:static]):
        if band:
            start = _random.randrange(band.start, band.stop)
            yield from chain(range(start, band.stop), range(band.start, start))
