"""What a request asks for. Its access is read from the method and the URL alone, as authorization needs it."""

from ..registry.meta import errors
from ..registry.meta.selector_syntax import parse_field_selector
from ..registry.meta.selectors import SelectorError
from ..registry.meta.users import Access, User
from ..registry.rest.options import flag
from .transport.messages import HttpRequest

MAX_BODY_BYTES = 3 * 2**20
_NOT_YET_KNOWN = User("")
_VERBS = {"GET": "get", "HEAD": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


class Target:
    __slots__ = ("access", "beyond", "http", "name", "namespace", "received", "warnings")

    def __init__(self, request: HttpRequest) -> None:
        self.http = request
        self.access = access = Access(_NOT_YET_KNOWN, request.method.lower(), path=request.path)
        self.warnings: list[str] = []
        self.received: bytes | None = None  # the body, once it has been read
        # As in the path. The access has more: a Namespace is in itself, and a list may select one name.
        self.namespace = self.name = ""
        self.beyond = False  # whether the path goes on after the subresource
        steps = access.path.strip("/").split("/")
        if steps[0] == "api" and len(steps) > 2:
            access.version = steps[1]
            self._read_resource(request, steps[2:])
        elif steps[0] == "apis" and len(steps) > 3:
            access.group, access.version = steps[1:3]
            self._read_resource(request, steps[3:])

    async def body(self, limit: int = MAX_BODY_BYTES) -> bytes:
        if self.received is None:
            self.received = await self.http.read(limit)
        if len(self.received) > limit:
            raise errors.too_large(f"limit is {limit}")
        return self.received

    def _read_resource(self, request: HttpRequest, steps: list[str]) -> None:
        access = self.access
        access.verb = _VERBS.get(request.method, "")
        if steps[0] == "watch" and len(steps) > 1:
            access.verb, steps = "watch", steps[1:]
        if steps[0] == "namespaces" and len(steps) > 1:
            access.namespace = steps[1]
            if len(steps) > 2 and steps[2] not in ("status", "finalize"):
                self.namespace, steps = steps[1], steps[2:]
        self.beyond = len(steps) > 3
        access.resource, access.name, access.subresource = [*steps, "", ""][:3]
        self.name = access.name
        if self.name:
            return
        if access.verb == "delete":
            access.verb = "deletecollection"
        elif access.verb in ("get", "watch"):
            query = request.query
            access.verb = "watch" if access.verb == "watch" or flag(query, "watch") else "list"
            access.name = _selected_name(query["fieldSelector"]) if "fieldSelector" in query else ""


def _selected_name(selector: str) -> str:
    try:
        return parse_field_selector(selector).exact().get("metadata.name", "")
    except SelectorError:
        return ""
