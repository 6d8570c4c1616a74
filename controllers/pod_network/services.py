"""kube-proxy's part in the pod network: Services' addresses and node ports lead to their endpoints."""

import random
import time
from collections.abc import Iterator
from functools import partial

from ...containers.network.fabric import Address
from ...containers.network.gateway import Frontend
from ...containers.network.network import Network
from ...containers.network.relay import Conversation, Route
from ...registry.meta.objects import Object, dig, labels_of
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ...storage.record import key_of
from ..network.slices import SLICES
from .health_check import answer_health_check
from .indexes import by_node_address, by_pod_address, by_service
from .topology import Backend, cluster_backends, local_backends, serving_backends

_API_SERVER = key_of("default", "kubernetes")  # its endpoint is not in the pod network
_NOT_PROXIED = {"service.kubernetes.io/service-proxy-name", "service.kubernetes.io/headless"}


class ServiceProxy:
    """A port with no endpoint has no listener, and so refuses connections."""

    def __init__(self, network: Network, informer: InformerFactory, features: Features) -> None:
        self._network = network
        self._routes_external = features.on("AllowServiceExternalIPs") or not features.since("1.36")
        self._services, self._slices = informer("services"), informer(SLICES)
        self._nodes, self._pods = informer("nodes"), informer("pods")
        self._affinities: dict[str, dict[tuple[str, str], tuple[Address, float]]] = {}
        self._services.observers.append(lambda old, new: self._update(key_for(new or old or {})))
        self._slices.observers.append(self._slice_changed)
        self._nodes.observers.append(self._node_changed)
        self._update_all()

    def _update_all(self) -> None:
        for key in self._services.objects:
            self._update(key)

    def _slice_changed(self, old: Object | None, new: Object | None) -> None:
        for key in {key for found in (old, new) if found for key in by_service(found)}:
            self._update(key)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if by_node_address(old or {}) != by_node_address(new or {}):
            self._update_all()

    def _update(self, key: str) -> None:
        if key == _API_SERVER:
            return
        service = self._services.objects.get(key)
        if service and _is_proxied(service):
            self._network.forward(("service", key), dict(self._routes(key, service)))
            self._network.converse(("health", key), dict(self._health_checks(key, service)))
        else:
            self._affinities.pop(key, None)
            self._network.forward(("service", key), {})
            self._network.converse(("health", key), {})

    def _routes(self, key: str, service: Object) -> Iterator[tuple[Frontend, Route]]:
        for port in service["spec"].get("ports", ()):
            backends = serving_backends(self._slices.lookup(by_service, key), port)
            serving = {backend.address for backend in backends}
            for frontend in self._frontends(service, port) if backends else ():
                yield frontend, Route(partial(self._choose, service, port, backends, frontend), serving)

    def _frontends(self, service: Object, port: Object) -> Iterator[Frontend]:
        spec, balancers = service["spec"], dig(service, "status", "loadBalancer", "ingress") or ()
        external = spec.get("externalIPs", ()) if self._routes_external else ()
        for address in (*spec["clusterIPs"], *external, *(each.get("ip") for each in balancers)):
            if address:
                yield Frontend(address, port["port"], port["protocol"])
        for node in self._nodes.all() if port.get("nodePort") else ():
            yield from _at_node(node, port["nodePort"], port["protocol"])

    def _health_checks(self, key: str, service: Object) -> Iterator[tuple[Frontend, Conversation]]:
        port, slices = service["spec"].get("healthCheckNodePort"), partial(self._slices.lookup, by_service, key)
        for node in self._nodes.all() if port else ():
            answer = partial(answer_health_check, service, node["metadata"]["name"], slices)
            yield from ((frontend, answer) for frontend in _at_node(node, port, "TCP"))

    def _choose(
        self, service: Object, port: Object, backends: list[Backend], frontend: Frontend, client: str
    ) -> Address:
        usable = [backend.address for backend in self._usable(service["spec"], backends, frontend, client)]
        if not usable:
            raise ConnectionRefusedError
        if not (seconds := dig(service, "spec", "sessionAffinityConfig", "clientIP", "timeoutSeconds")):
            return random.choice(usable)
        affinities, now = self._affinities.setdefault(key_for(service), {}), time.monotonic()
        backend, last_used = affinities.get((client, port.get("name", "")), (None, now))
        if backend is None or backend not in usable or now > last_used + seconds:
            backend = random.choice(usable)
        affinities[client, port.get("name", "")] = backend, now
        return backend

    def _usable(self, spec: Object, backends: list[Backend], frontend: Frontend, client: str) -> list[Backend]:
        """A node port is served by its node, to which other nodes are external. The client's serves the rest."""
        origin = self._node_at(client) or self._node_of_pod(client)
        node = self._node_at(frontend.inside or frontend.address) or origin
        if frontend.address in spec["clusterIPs"]:
            is_local = spec.get("internalTrafficPolicy") == "Local"
        else:
            is_local = spec.get("externalTrafficPolicy") == "Local" and origin is not None and origin is not node
        return (local_backends if is_local else cluster_backends)(backends, node or {"metadata": {}})

    def _node_at(self, address: str) -> Object | None:
        return next(iter(self._nodes.lookup(by_node_address, address)), None)

    def _node_of_pod(self, address: str) -> Object | None:
        names = (pod["spec"].get("nodeName", "") for pod in self._pods.lookup(by_pod_address, address))
        return self._nodes.get("", next(names, ""))


def _is_proxied(service: Object) -> bool:
    return service["spec"].get("clusterIP", "None") != "None" and _NOT_PROXIED.isdisjoint(labels_of(service))


def _at_node(node: Object, port: int, protocol: str) -> list[Frontend]:
    return [frontend for address in by_node_address(node) for frontend in Frontend.all_of(address, port, protocol)]
