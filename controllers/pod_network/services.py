"""kube-proxy's part in the pod network: Services' addresses and node ports lead to their endpoints."""

import random
import time
from collections.abc import Iterator
from functools import partial

from ...containers.network.fabric import Address
from ...containers.network.gateway import Frontend
from ...containers.network.network import Network
from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..network.slices import SLICES
from .indexes import by_pod_address, by_service, is_ready

_API_SERVER = key_of("default", "kubernetes")  # its endpoint is not in the pod network


class ServiceProxy:
    """A port with no endpoint has no listener, and so refuses connections."""

    def __init__(self, network: Network, informer: InformerFactory) -> None:
        self._network = network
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
        if _node_address(old) != _node_address(new):
            self._update_all()

    def _update(self, key: str) -> None:
        if key == _API_SERVER:
            return
        if (service := self._services.objects.get(key)) is None:
            self._affinities.pop(key, None)
        choosers = {
            frontend: partial(self._choose, key, port, frontend)
            for port in (service["spec"].get("ports", ()) if service else ())
            if service and self._backends(key, port)
            for frontend in self._frontends(service, port)
        }
        self._network.forward(("service", key), choosers)

    def _frontends(self, service: Object, port: Object) -> Iterator[Frontend]:
        spec, balancers = service["spec"], dig(service, "status", "loadBalancer", "ingress") or ()
        if spec.get("clusterIP", "None") == "None":
            return
        for address in (*spec["clusterIPs"], *spec.get("externalIPs", ()), *(each.get("ip") for each in balancers)):
            if address:
                yield Frontend(address, port["port"], port["protocol"])
        for address in filter(None, map(_node_address, self._nodes.all())) if port.get("nodePort") else ():
            yield from Frontend.all_of(address, port["nodePort"], port["protocol"])

    def _backends(self, key: str, port: Object, node: str | None = None) -> list[Address]:
        """The ready ones or, if there are none, those that still serve while they terminate."""
        found = [
            (endpoint, (endpoint["addresses"][0], offered["port"]))
            for each in self._slices.lookup(by_service, key)
            for offered in (each.get("ports") or () if each["addressType"] == "IPv4" else ())
            if offered.get("name", "") == port.get("name", "") and "port" in offered
            for endpoint in each.get("endpoints") or ()
            if node in (None, endpoint.get("nodeName"))
        ]
        ready = [backend for endpoint, backend in found if is_ready(endpoint)]
        return ready or [backend for endpoint, backend in found if dig(endpoint, "conditions", "serving")]

    def _choose(self, key: str, port: Object, frontend: Frontend, client: str) -> Address:
        spec = dig(self._services.objects, key, "spec") or {}
        is_local = spec.get("internalTrafficPolicy") == "Local" and frontend.address in spec["clusterIPs"]
        if not (backends := self._backends(key, port, self._node_of(client) if is_local else None)):
            raise ConnectionRefusedError
        if not (seconds := dig(spec, "sessionAffinityConfig", "clientIP", "timeoutSeconds")):
            return random.choice(backends)
        affinities, now = self._affinities.setdefault(key, {}), time.monotonic()
        backend, last_used = affinities.get((client, port.get("name", "")), (None, now))
        if backend is None or backend not in backends or now > last_used + seconds:
            backend = random.choice(backends)
        affinities[client, port.get("name", "")] = backend, now
        return backend

    def _node_of(self, address: str) -> str:
        return next((pod["spec"].get("nodeName", "") for pod in self._pods.lookup(by_pod_address, address)), "")


def _node_address(node: Object | None) -> str | None:
    addresses = dig(node or {}, "status", "addresses") or ()
    return next((entry["address"] for entry in addresses if entry["type"] == "InternalIP"), None)
