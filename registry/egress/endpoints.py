"""Which pod a connection to a Service goes to. An endpoint whose address is no pod's is passed over."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..gocompat.text import quote
from ..meta import errors
from ..meta.objects import Object, Qualified, dig, labels_of
from ..rest.informer import InformerFactory

SLICES = "endpointslices.discovery.k8s.io"


class Backend(NamedTuple):
    pod: Object
    port: int

    @property
    def address(self) -> str:
        host = self.pod["status"].get("podIP", "")
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


def service_of(endpoint_slice: Object) -> Iterable[tuple[str, str]]:
    name = labels_of(endpoint_slice).get("kubernetes.io/service-name")
    return [(endpoint_slice["metadata"]["namespace"], name)] if name else []


def _addresses(pod: Object) -> Iterable[str]:
    is_live = pod["status"].get("phase") not in ("Succeeded", "Failed")
    return [entry["ip"] for entry in pod["status"].get("podIPs", ())] if is_live else []


def unavailable(message: str) -> errors.ApiError:
    return errors.ApiError(503, "ServiceUnavailable", message)


class ServiceResolver:
    """Ready pods take turns, so that a test sees the same spread every time."""

    def __init__(self, informer: InformerFactory) -> None:
        self._informer = informer
        self._turns: defaultdict[tuple[str, str], Iterator[int]] = defaultdict(itertools.count)

    def resolve(self, namespace: str, name: str, port: int) -> Backend:
        """Raises ApiError."""
        if backend := self.choose(namespace, name, self.port_name(namespace, name, port)):
            return backend
        raise unavailable(f"no endpoints available for service {quote(name)}")

    def port_name(self, namespace: str, name: str, port: int) -> str:
        service = self._informer("services").get(namespace, name)
        if service is None:
            raise errors.not_found(Qualified("", "services"), name)
        for declared in service["spec"].get("ports", ()):
            if declared["port"] == port and declared["protocol"] == "TCP":
                return str(declared.get("name", ""))
        raise unavailable(f"no service port {port} found for service {quote(name)}")

    def choose(self, namespace: str, name: str, port_name: str) -> Backend | None:
        endpoints = self.ready(namespace, name, port_name)
        ready = [Backend(pod, port) for endpoint, port in endpoints if (pod := self._pod(endpoint))]
        ready.sort(key=lambda backend: backend.pod["metadata"]["name"])
        return ready[next(self._turns[namespace, name]) % len(ready)] if ready else None

    def slices(self, namespace: str, name: str) -> list[Object]:
        return list(self._informer(SLICES).lookup(service_of, (namespace, name)))

    def ready(self, namespace: str, name: str, port_name: str) -> list[tuple[Object, int]]:
        """The endpoints that are ready, each with the number of that port."""
        return [
            (endpoint, port["port"])
            for found in self.slices(namespace, name)
            for port in found.get("ports") or ()
            if port.get("name", "") == port_name and "port" in port
            for endpoint in found.get("endpoints") or ()
            if dig(endpoint, "conditions", "ready") is not False
        ]

    def _pod(self, endpoint: Object) -> Object | None:
        """Pods on a node's network share an address, and the reference tells them apart."""
        pods = self._informer("pods").lookup(_addresses, endpoint["addresses"][0])
        named = (pod for pod in pods if pod["metadata"]["name"] == dig(endpoint, "targetRef", "name"))
        return next(named, None) or next(iter(pods), None)
