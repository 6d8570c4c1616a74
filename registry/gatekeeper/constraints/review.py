"""What constraints are asked about, and what they answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...meta.objects import Object
from ..mutable import Mutable, metadata_text

_BLANK_REQUEST = {
    "uid": "",
    "kind": {"group": "", "version": "", "kind": ""},
    "resource": {"group": "", "version": "", "resource": ""},
    "operation": "",
    "userInfo": {},
    "object": None,
    "oldObject": None,
    "options": None,
}


@dataclass(frozen=True)
class Review:
    request: Object  # an AdmissionRequest
    namespace: Object | None = None  # the Namespace that holds the object, if it is known
    source: Literal["Original", "Generated"] = "Original"

    @classmethod
    def of_request(cls, request: Object, namespace: Object | None) -> "Review":
        return cls(_BLANK_REQUEST | request, namespace)

    @classmethod
    def of_object(cls, mutable: Mutable, operation: str = "") -> "Review":
        """Of an object that came in no request."""
        names = {field: text for field in ("name", "namespace") if (text := metadata_text(mutable.obj, field))}
        role = "oldObject" if operation == "DELETE" else "object"
        request = _BLANK_REQUEST | names | {"kind": mutable.gvk._asdict(), "operation": operation, role: mutable.obj}
        return cls(request, mutable.namespace, mutable.source)

    @cached_property
    def subjects(self) -> list[Mutable]:
        """The object and the old one, of which either may match."""
        objects = filter(None, (self.request["object"], self.request["oldObject"]))
        return [self._subject(obj) for obj in objects]

    def _subject(self, obj: Object) -> Mutable:
        name = metadata_text(obj, "namespace")
        namespace = self.namespace or ({"metadata": {"name": name}} if name else None)
        username = self.request["userInfo"].get("username", "")
        return Mutable(obj, namespace, username, self.source, namespace_is_known=namespace is self.namespace)


class Violation(NamedTuple):
    """In the order in which Gatekeeper reports them."""

    action: str
    message: str
    constraint: str  # its name
    scoped_actions: tuple[str, ...] = ()  # for the action `scoped`, those at this enforcement point

    @property
    def actions(self) -> tuple[str, ...]:
        return self.scoped_actions if self.action == "scoped" else (self.action,)
