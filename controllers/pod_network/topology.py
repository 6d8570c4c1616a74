"""Which of a Service's endpoints the proxy on one node uses."""

from collections.abc import Iterable
from typing import NamedTuple

from ...containers.network.fabric import Address
from ...registry.meta.objects import Object, dig, labels_of
from ..network.hints import ZONE
from .indexes import is_ready


class Backend(NamedTuple):
    address: Address
    endpoint: Object

    @property
    def is_serving(self) -> bool:
        return is_ready(self.endpoint) or bool(dig(self.endpoint, "conditions", "serving"))

    def hinted(self, kind: str) -> list[str]:
        return [hint["name"] for hint in dig(self.endpoint, "hints", kind) or ()]


def serving_backends(slices: Iterable[Object], port: Object) -> list[Backend]:
    found = (
        Backend((endpoint["addresses"][0], offered["port"]), endpoint)
        for each in slices
        for offered in (each.get("ports") or () if each["addressType"] == "IPv4" else ())
        if offered.get("name", "") == port.get("name", "") and "port" in offered
        for endpoint in each.get("endpoints") or ()
    )
    return [backend for backend in found if backend.is_serving]


def local_backends(backends: list[Backend], node: Object) -> list[Backend]:
    """For the traffic policy `Local`."""
    own = [backend for backend in backends if backend.endpoint.get("nodeName") == dig(node, "metadata", "name")]
    return _ready(own) or own


def cluster_backends(backends: list[Backend], node: Object) -> list[Backend]:
    """The ready ones that are meant for the node, or for its zone. Without any ready, those that terminate."""
    ready = _ready(backends)
    for kind, place in (("forNodes", dig(node, "metadata", "name")), ("forZones", labels_of(node).get(ZONE))):
        near = [backend for backend in ready if place in backend.hinted(kind)]
        if near and all(backend.hinted(kind) for backend in ready):
            return near
    return ready or backends


def _ready(backends: list[Backend]) -> list[Backend]:
    return [backend for backend in backends if is_ready(backend.endpoint)]
