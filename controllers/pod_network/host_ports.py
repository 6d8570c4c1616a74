"""A pod's host ports lead from its node's address to the pod."""

from collections.abc import Iterator

from ...containers.network.fabric import Address
from ...containers.network.gateway import Frontend
from ...containers.network.network import Network
from ...containers.network.relay import Route
from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from .indexes import by_pod_address


def forward_host_ports(network: Network, informer: InformerFactory) -> None:
    def changed(old: Object | None, new: Object | None) -> None:
        routes = {frontend: _always(backend) for frontend, backend in _host_ports(new)} if new else {}
        network.forward(("pod", key_for(new or old or {})), routes)

    informer("pods").observers.append(changed)
    for pod in informer("pods").all():
        changed(None, pod)


def _host_ports(pod: Object) -> Iterator[tuple[Frontend, Address]]:
    spec, node = pod["spec"], pod["status"].get("hostIP")
    address = next((address for address in by_pod_address(pod) if ":" not in address), None)
    if not node or not address or spec.get("hostNetwork"):
        return
    for container in (*spec.get("initContainers", ()), *spec["containers"]):
        for port in container.get("ports", ()):
            if "hostPort" in port:
                frontends = Frontend.all_of(node, port["hostPort"], port["protocol"], only=port.get("hostIP", ""))
                yield from ((frontend, (address, port["containerPort"])) for frontend in frontends)


def _always(backend: Address) -> Route:
    return Route(lambda _: backend, {backend})
