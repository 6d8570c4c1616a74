"""What a request asks for, read from its method and URL alone, as authorization needs it."""

from aiohttp import web

from ..registry.meta.selector_syntax import parse_field_selector
from ..registry.meta.selectors import SelectorError
from ..registry.request import Access, User
from .query import flag

_VERBS = {"GET": "get", "HEAD": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


class Target:
    __slots__ = ("access", "beyond", "name", "namespace")

    def __init__(self, request: web.BaseRequest, user: User) -> None:
        self.access = access = Access(user, request.method.lower(), path=request.path)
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

    def _read_resource(self, request: web.BaseRequest, steps: list[str]) -> None:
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
