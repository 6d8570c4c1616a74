"""Where the `proxy` of a pod, a Service or a node leads."""

from typing import NamedTuple

from ...egress.endpoints import Backend, ServiceResolver, unavailable
from ...gocompat.text import quote
from ...meta import errors
from ...meta.objects import Object, Qualified, dig
from ...rest.handler import Scope
from ...rest.informer import InformerFactory
from ...rest.request import Request
from .pod_streams import StreamEndpoint, parse_port


class Location(NamedTuple):
    scheme: str
    backend: Backend


class KubeletApi(NamedTuple):
    """A node's own port, where its kubelet answers."""

    pods: list[Object]


class _Id(NamedTuple):
    scheme: str
    name: str
    port: str

    @property
    def port_number(self) -> int:
        if self.port and not parse_port(self.port):
            raise unavailable(f"error trying to reach service: invalid port {quote(':' + self.port)} after host")
        return parse_port(self.port) or (443 if self.scheme == "https" else 80)


class Proxy(StreamEndpoint):
    def __init__(self, scope: Scope, *, informer: InformerFactory, service_resolver: ServiceResolver) -> None:
        super().__init__(scope)
        self.informer = informer
        self.service_resolver = service_resolver

    async def locate(self, request: Request, path: str) -> Location | KubeletApi:
        """The request's name is `[scheme:]name[:port]`."""
        await self.admit(request, {"path": path})
        *scheme, name, port = request.name.split(":") if ":" in request.name else (request.name, "")
        if not name or scheme not in ([], [""], ["http"], ["https"]):
            raise errors.bad_request(f"invalid {self.resource.kind.lower()} request {quote(request.name)}")
        return await self._find(request, _Id("".join(scheme) or "http", name, port))

    async def _find(self, request: Request, wanted: _Id) -> Location | KubeletApi:
        raise NotImplementedError


class PodProxy(Proxy):
    async def _find(self, request: Request, wanted: _Id) -> Location:
        pod = await self.read(request, wanted.name)
        if not pod["status"].get("podIP"):
            raise errors.bad_request("address not allowed")
        if not wanted.port and (declared := _ports(pod)):
            return Location(wanted.scheme, Backend(pod, declared[0]["containerPort"]))
        return Location(wanted.scheme, Backend(pod, wanted.port_number))


class ServiceProxy(Proxy):
    async def _find(self, request: Request, wanted: _Id) -> Location:
        namespace, resolver = request.namespace, self.service_resolver
        number = parse_port(wanted.port)
        port_name = resolver.port_name(namespace, wanted.name, number) if number else wanted.port
        if backend := resolver.choose(namespace, wanted.name, port_name):
            return Location(wanted.scheme, backend)
        endpoints = self.informer("endpoints").get(namespace, wanted.name)
        if endpoints is None:
            raise errors.not_found(Qualified("", "endpoints"), wanted.name)
        shown = request.name if endpoints.get("subsets") else wanted.name
        raise unavailable(f"no endpoints available for service {quote(shown)}")


class NodeProxy(Proxy):
    async def _find(self, request: Request, wanted: _Id) -> Location | KubeletApi:
        node = await self.read(request, wanted.name)
        pods = [pod for pod in self.informer("pods").all() if pod["spec"].get("nodeName") == wanted.name]
        if wanted.port in ("", str(dig(node, "status", "daemonEndpoints", "kubeletEndpoint", "Port") or 10250)):
            return KubeletApi(pods)
        for pod in pods:
            for port in _ports(pod) if pod["status"].get("phase") == "Running" else ():
                if port.get("hostPort") == wanted.port_number:
                    return Location(wanted.scheme, Backend(pod, port["containerPort"]))
        raise unavailable(f"error trying to reach service: no pod on node {wanted.name} has host port {wanted.port}")


def _ports(pod: Object) -> list[Object]:
    return [port for container in pod["spec"]["containers"] for port in container.get("ports", ())]
