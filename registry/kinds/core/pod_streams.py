"""exec, attach and portforward: what is asked for, and of which pod. The server carries the streams."""

from dataclasses import replace
from typing import NamedTuple

from ...gocompat.text import plain
from ...helpers.containers import all_containers
from ...meta import errors
from ...meta.objects import Object
from ...meta.users import Access
from ...rest.handler import Connector
from ...rest.options import flag
from ...rest.request import Request
from ...rest.resources import store_of

_STREAMS = ("stdin", "stdout", "stderr")


class Command(NamedTuple):
    pod: Object
    container: str
    argv: list[str] | None  # None for an attach
    streams: frozenset[str]
    tty: bool


class Ports(NamedTuple):
    pod: Object
    ports: list[int]


class StreamEndpoint(Connector):
    async def admit(self, request: Request, options: Object) -> None:
        given = {name: value for name, value in options.items() if value}
        await self.admission.admit_connect(request, {"kind": self.endpoint.kind, "apiVersion": "v1", **given})

    async def read(self, request: Request, name: str) -> Object:
        store = store_of(self.resource)
        return await store.read(store.record(replace(request, name=name)))


class PodStream(StreamEndpoint):
    async def admit(self, request: Request, options: Object) -> None:
        """A WebSocket begins as a GET, and yet takes the right to create."""
        await super().admit(request, options)
        if self.features.on("AuthorizePodWebsocketUpgradeCreatePermission"):
            where = (self.endpoint.subresource, request.namespace, request.name)
            decision = self.authorizer.decide(Access(request.user, "create", "", "v1", "pods", *where))
            if not decision.allowed:
                raise errors.forbidden(self.resource.qualified, request.name, decision.reason)


class ContainerStream(PodStream):
    """`exec` and `attach`."""

    async def command(self, request: Request) -> Command:
        switches = {name: bool(flag(request.query, name)) for name in (*_STREAMS, "tty")}
        argv = _values(request, "command") if self.endpoint.subresource == "exec" else None
        await self.admit(request, switches | {"container": request.query.get("container"), "command": argv})
        pod = await self.read(request, request.name)
        container = choose_container(pod, request.query.get("container"))
        _require_node(pod)
        streams = frozenset(name for name in _STREAMS if switches[name] and not (name == "stderr" and switches["tty"]))
        return Command(pod, container, argv, streams, switches["tty"])


class PortForward(PodStream):
    async def ports(self, request: Request) -> Ports:
        words = [word for value in _values(request, "ports") for word in value.split(",")]
        ports = [port for word in words if (port := parse_port(word))]
        if len(ports) < len(words):
            raise errors.bad_request(f"unable to parse {plain(words)} as ports: each must be from 1 to 65535")
        await self.admit(request, {"ports": ports})
        pod = await self.read(request, request.name)
        _require_node(pod)
        return Ports(pod, ports)


def parse_port(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 5 and 0 < int(text) < 2**16 else None


def _values(request: Request, option: str) -> list[str]:
    return [value for name, value in request.query.items() if name == option]


def _require_node(pod: Object) -> None:
    if "nodeName" not in pod["spec"]:
        raise errors.bad_request(f"pod {pod['metadata']['name']} does not have a host assigned")


def choose_container(pod: Object, wanted: str | None) -> str:
    name, known = pod["metadata"]["name"], [container["name"] for container in all_containers(pod["spec"])]
    if wanted and wanted not in known:
        raise errors.bad_request(f"container {wanted} is not valid for pod {name}")
    if not wanted and len(pod["spec"]["containers"]) > 1:
        raise errors.bad_request(f"a container name must be specified for pod {name}, choose one of: {plain(known)}")
    return wanted or str(pod["spec"]["containers"][0]["name"])
