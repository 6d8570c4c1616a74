"""Puts the API server, the DNS server, Services and functions into the pod network."""

import socket
from contextlib import AsyncExitStack
from functools import partial
from ipaddress import ip_address

from ...containers.functions.ports import PortListener
from ...containers.network.fabric import Fabric, connect
from ...containers.network.gateway import Frontend
from ...containers.network.network import Dial, Network
from ...containers.runtime import PodConfig
from ...registry.meta import addresses
from ...registry.rest.informer import InformerFactory
from ...registry.versions.features import Features
from .host_ports import forward_host_ports
from .names import Names
from .services import ServiceProxy

_DNS_OFFSET = 10  # in the range of Services, as kubeadm has it


def start_network(
    fabric: Fabric,
    api_server: socket.socket,
    *,
    informer: InformerFactory,
    features: Features,
    service_ranges: list[addresses.Network],
    port_listeners: list[PortListener],
    cleanup: AsyncExitStack,
) -> None:
    network, first = Network(fabric), service_ranges[0].network_address
    cleanup.push_async_callback(network.close)
    network.lead_out("api", [Frontend(str(first + 1), 443)], partial(_dial, api_server))

    def function_listens(pod: PodConfig, port: int, dial: Dial | None) -> None:
        frontends = [frontend for address in pod.addresses[:1] for frontend in Frontend.all_of(address, port)]
        network.lead_out((pod.uid, port), frontends, dial)

    def first_pod_came(_: str) -> None:
        fabric.observers.remove(first_pod_came)
        network.serve_names(str(first + _DNS_OFFSET), Names(informer).records_of)
        ServiceProxy(network, informer, features)
        forward_host_ports(network, informer)

    port_listeners.append(function_listens)
    fabric.observers.append(first_pod_came)


async def _dial(listener: socket.socket) -> socket.socket:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return await connect(socket.socket(listener.family), (host, port))
