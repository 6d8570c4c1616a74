"""What answers at an endpoint: the generic store, or code of its own for things that are not stored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .fieldmanager.fieldset import FieldSet
from .listing import ListOptions, Page
from .meta.errors import method_not_allowed
from .meta.objects import Object
from .request import Reply, Request
from .table import Printer
from .watch import Watch

if TYPE_CHECKING:
    from .resources import Endpoint


@dataclass(slots=True)
class Update:
    """A PUT or a patch, as functions of the stored object, since it runs again if it loses a race."""

    # The new object from the old one (None if there is none), after the field manager and mutating admission.
    make: Callable[[Object | None], Awaitable[Object]]
    # Validating admission, given the new object and the old.
    check: Callable[[Object, Object | None], Awaitable[None]]
    uid: str = ""  # a precondition


class Handler(Printer):
    """Discovery says which verbs an endpoint has; only those are called."""

    reset_fields = FieldSet.of()
    keeps_sent_identity = False  # whether a create leaves the uid in the body, as a precondition

    def __init__(self, endpoint: "Endpoint") -> None:
        self.endpoint = endpoint
        self.resource = endpoint.resource
        self.registry = endpoint.resource.registry

    @property
    def printer(self) -> Printer:
        return self

    def default(self, obj: Object) -> None:
        """Defaults for a body that is not of a stored kind."""

    async def get(self, request: Request) -> Reply:
        raise method_not_allowed()

    async def list(self, request: Request, options: ListOptions) -> Page:
        raise method_not_allowed()

    async def watch(self, request: Request, options: ListOptions) -> Watch:
        raise method_not_allowed()

    async def create(self, request: Request, obj: Object) -> Reply:
        """`obj` has been through mutating admission. Call `registry.admission.validate` before acting on it."""
        raise method_not_allowed()

    async def update(self, request: Request, update: Update) -> Reply:
        raise method_not_allowed()

    async def delete(self, request: Request) -> Reply:
        """The DeleteOptions are `request.options`."""
        raise method_not_allowed()

    async def delete_collection(self, request: Request, options: ListOptions) -> Page:
        raise method_not_allowed()


class Connector(Handler):
    """An endpoint that streams, such as `exec`: every method comes to `connect`, with no body read."""

    async def connect(self, request: Request) -> Reply:
        raise method_not_allowed()
