"""One call to the API, and its answer, whether it came over HTTP or from inside."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from ...storage.record import Record, key_of
from ..catalog.resource import Endpoint
from ..meta.objects import Object
from ..meta.users import User
from ..schema.shaper import Shaper


@dataclass(slots=True)
class Request:
    user: User
    endpoint: "Endpoint"
    namespace: str = ""  # empty for a cluster-scoped resource, and for a list across namespaces
    name: str = ""
    manager: str = ""
    options: Object = field(default_factory=dict)  # CreateOptions and its like, as they were sent
    query: Mapping[str, str] = field(default_factory=dict)
    verb: str = "update"  # as the authorizer saw it, for a request over HTTP
    is_apply: bool = False
    gives_way: bool = True  # to other tasks after its write. A single one over HTTP is answered first
    shaper: Shaper = field(default_factory=Shaper)
    collective: bool = False  # one of the deletes of a collection, which admission sees without a name
    warnings: list[str] = field(default_factory=list)
    # Called once with whether the write was stored, to keep or give back what was reserved for it.
    finishers: list[Callable[[bool], None]] = field(default_factory=list)
    # Awaited once a custom object is stored or removed, before the answer.
    sequels: tuple[Callable[[], Awaitable[None]], ...] = ()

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
    """A stored record, or else an object (a Status too), or else a log, or else plain text."""

    record: Record | None = None
    obj: Object | None = None
    text: str = ""
    code: int = 200
    stream: AsyncIterator[bytes] | None = None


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
