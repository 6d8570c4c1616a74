"""A network namespace for each pod, with a cable to a router that has no way out.

The kernel carries what pods send to each other. Every other address is the router's own, so a connection to it is
refused unless kubesim listens there, as it does for Services.
"""

import asyncio
import os
import socket
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, suppress

from ..launcher.client import Launcher
from .netlink import LOOPBACK, Netlink

Address = tuple[str, int]

_GATEWAY = "169.254.1.1"
_ETHERNET = 2  # the index of a pod's eth0
_ROUTER_SYSCTLS = {
    "net/ipv4/ip_forward": "1",
    "net/ipv4/icmp_echo_ignore_all": "1",  # or every address would seem to be there
    "net/ipv4/conf/all/rp_filter": "0",
    "net/ipv4/conf/default/rp_filter": "0",
    "net/ipv4/conf/all/arp_ignore": "0",
    "net/ipv4/conf/default/arp_ignore": "0",
}
# As containerd sets them.
_POD_SYSCTLS = {"net/ipv4/ip_unprivileged_port_start": "0", "net/ipv4/ping_group_range": "0 0"}


class Fabric:
    """Its methods raise OSError."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._router, network = launcher.create_namespace(_ROUTER_SYSCTLS)
        os.close(network)
        self._namespaces: dict[str, int] = {}
        self._users = Counter[str]()  # the pods on a node's network share its namespace
        self.observers: list[Callable[[str], None]] = []  # of an address that has gained or lost its namespace
        with closing(self._netlink(self._router)) as router:
            router.set_up(LOOPBACK)
            router.add_address(LOOPBACK, _GATEWAY)
            router.own_all_addresses()

    def __contains__(self, address: str) -> bool:
        return address in self._namespaces

    def attach(self, address: str, sysctls: Mapping[str, str]) -> int:
        """The number of the address's namespace."""
        if address not in self._namespaces:
            self._namespaces[address] = self._create(address, sysctls)
            self._changed(address)
        self._users[address] += 1
        return self._namespaces[address]

    def detach(self, address: str) -> None:
        self._users[address] -= 1
        if not self._users[address]:
            del self._users[address]
            namespace = self._namespaces.pop(address)
            self._changed(address)
            # The kernel takes the cable away later, with the namespace. To wait for that would take tens of ms.
            with suppress(OSError), closing(self._netlink(self._router)) as router:
                router.set_down(namespace)
            self._launcher.remove_namespace(namespace)

    def socket_at(self, address: str, kind: int) -> socket.socket:
        """In the namespace that has the address."""
        return self._launcher.socket_in(self._namespaces.get(address, self._router), socket.AF_INET, kind)

    async def connect(self, source: str, destination: Address) -> socket.socket:
        """As the owner of the address `source` would."""
        return await connect(self.socket_at(source, socket.SOCK_STREAM), destination)

    def _create(self, address: str, sysctls: Mapping[str, str]) -> int:
        namespace, network = self._launcher.create_namespace(_POD_SYSCTLS | _by_path(sysctls))
        try:
            with closing(self._netlink(self._router)) as router, closing(self._netlink(namespace)) as pod:
                router.add_cable(namespace, _ETHERNET, "eth0", network)
                router.set_up(namespace)
                router.route_to(address, namespace)
                pod.set_up(LOOPBACK)
                pod.set_up(_ETHERNET)
                pod.add_address(_ETHERNET, address)
                pod.route_all_through(_GATEWAY, _ETHERNET)
        except OSError:
            self._launcher.remove_namespace(namespace)
            raise
        finally:
            os.close(network)
        return namespace

    def _netlink(self, namespace: int) -> Netlink:
        return Netlink(self._launcher.socket_in(namespace, socket.AF_NETLINK, socket.SOCK_RAW))

    def _changed(self, address: str) -> None:
        for observer in list(self.observers):
            observer(address)


async def connect(unconnected: socket.socket, destination: Address) -> socket.socket:
    try:
        unconnected.setblocking(False)
        await asyncio.get_running_loop().sock_connect(unconnected, destination)
    except BaseException:
        unconnected.close()
        raise
    return unconnected


def _by_path(sysctls: Mapping[str, str]) -> dict[str, str]:
    """Only those of the pod's own namespaces, whatever the kubelet has let through."""
    paths = {name.replace(".", "/"): value for name, value in sysctls.items()}
    for path in paths:
        if not path.startswith(("net/", "kernel/shm", "kernel/msg", "kernel/sem", "fs/mqueue/")):
            raise OSError(0, f"the sysctl {path.replace('/', '.')} is not in a pod's namespaces")
    return paths
