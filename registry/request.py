"""One call to the API, and its answer, whether it came over HTTP or from inside."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..storage.record import Record, key_of
from .meta.objects import Object

if TYPE_CHECKING:
    from .resources import Endpoint
    from .scheme import ShapedSpec

MASTERS, AUTHENTICATED = "system:masters", "system:authenticated"


@dataclass(frozen=True, slots=True)
class User:
    name: str
    uid: str = ""
    groups: tuple[str, ...] = ()
    extra: Mapping[str, list[str]] = field(default_factory=dict)

    def info(self) -> Object:
        """As the API's UserInfo."""
        info = {"username": self.name, "uid": self.uid, "groups": list(self.groups), "extra": dict(self.extra)}
        return {key: value for key, value in info.items() if value}


ADMIN = User("admin", "admin", (MASTERS, AUTHENTICATED))
API_SERVER = User("system:apiserver", groups=(AUTHENTICATED, MASTERS))


@dataclass(slots=True)
class Access:
    """What a user wants to do: to a resource or, if that is empty, at a path."""

    user: User
    verb: str
    group: str = ""
    version: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    path: str = ""


@dataclass(slots=True)
class Request:
    user: User
    endpoint: "Endpoint"
    namespace: str = ""  # empty for a cluster-scoped resource, and for a list across namespaces
    name: str = ""
    manager: str = ""
    options: Object = field(default_factory=dict)  # CreateOptions and its like, as they were sent
    query: Mapping[str, str] = field(default_factory=dict)
    is_apply: bool = False
    shaped_spec: "ShapedSpec | None" = None
    collective: bool = False  # one of the deletes of a collection, which admission sees without a name
    warnings: list[str] = field(default_factory=list)
    # Called once with whether the write was stored, to keep or give back what was reserved for it.
    finishers: list[Callable[[bool], None]] = field(default_factory=list)

    @property
    def key(self) -> str:
        return key_of(self.namespace, self.name)

    @property
    def dry_run(self) -> bool:
        return bool(self.options.get("dryRun"))

    @property
    def validation(self) -> str:
        return self.options.get("fieldValidation") or "Warn"


@dataclass(slots=True)
class Reply:
    """A stored record, or else an object (a Status too), or else plain text."""

    record: Record | None = None
    obj: Object | None = None
    text: str = ""
    code: int = 200


def success(details: Object | None = None, code: int = 0) -> Reply:
    status = {
        "kind": "Status",
        "apiVersion": "v1",
        "metadata": {},
        "status": "Success",
        "details": details,
        "code": code,
    }
    return Reply(obj={key: value for key, value in status.items() if value or key == "metadata"}, code=code or 200)
