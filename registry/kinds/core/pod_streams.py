"""The endpoints that would reach into a running workload. They check what the real server checks, and then refuse."""

from dataclasses import replace

from ...gocompat.text import plain, quote
from ...helpers.containers import all_containers
from ...meta import errors
from ...meta.objects import Object
from ...rest.handler import Connector
from ...rest.options import flag
from ...rest.request import Reply, Request
from ...rest.resources import store_of


class NoStream(Connector):
    """As it stands, the `proxy` of a pod, a service or a node."""

    async def connect(self, request: Request) -> Reply:
        options = {"kind": self.endpoint.kind, "apiVersion": "v1", **self.options(request)}
        await self.admission.admit_connect(request, options)
        store = store_of(self.resource)
        self.check(request, await store.read(store.record(replace(request, name=self.target(request.name)))))
        endpoint = f"{self.resource.plural}/{self.endpoint.subresource}"
        raise errors.not_implemented(f"{endpoint} is not available: no container really runs in kubesim")

    def options(self, request: Request) -> Object:
        """What admission sees of the query."""
        return {}

    def target(self, text: str) -> str:
        """The name in `[scheme:]name[:port]`."""
        *scheme, name, _ = text.split(":") if ":" in text else (text, "")
        if not name or scheme not in ([], [""], ["http"], ["https"]):
            raise errors.bad_request(f"invalid {self.resource.kind.lower()} request {quote(text)}")
        return name

    def check(self, request: Request, obj: Object) -> None:
        """Raises if the real server would not even try to connect."""


class PortForward(NoStream):
    def target(self, text: str) -> str:
        return text

    def check(self, request: Request, obj: Object) -> None:
        if "nodeName" not in obj["spec"]:
            raise errors.bad_request(f"pod {request.name} does not have a host assigned")


class ContainerStream(PortForward):
    """`exec` and `attach`."""

    def options(self, request: Request) -> Object:
        options: Object = {name: flag(request.query, name) for name in ("stdin", "stdout", "stderr", "tty")}
        options["container"] = request.query.get("container")
        if self.endpoint.subresource == "exec":
            options["command"] = [value for name, value in request.query.items() if name == "command"]
        return {name: value for name, value in options.items() if value}

    def check(self, request: Request, obj: Object) -> None:
        choose_container(obj, request.query.get("container"))
        super().check(request, obj)


def choose_container(pod: Object, wanted: str | None) -> str:
    name, known = pod["metadata"]["name"], [container["name"] for container in all_containers(pod["spec"])]
    if wanted and wanted not in known:
        raise errors.bad_request(f"container {wanted} is not valid for pod {name}")
    if not wanted and len(pod["spec"]["containers"]) > 1:
        raise errors.bad_request(f"a container name must be specified for pod {name}, choose one of: {plain(known)}")
    return wanted or str(pod["spec"]["containers"][0]["name"])
