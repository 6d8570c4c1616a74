"""What answers at an endpoint: the generic store, or code of its own for things that are not stored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..catalog.resource import Endpoint
from ..fieldmanager.fieldset import FieldSet
from ..fieldmanager.manager import FieldManager
from ..meta.errors import method_not_allowed
from ..meta.objects import Object
from .backend import Backend
from .listing import ListOptions, Page
from .printers import Printer
from .request import Reply, Request
from .strategy import Strategy
from .watch import Watch


@dataclass(slots=True)
class Update:
    """A PUT or a patch, as functions of the stored object, since it runs again if it loses a race."""

    # The new object from the old one (None if there is none), after the field manager and mutating admission.
    make: Callable[[Object | None], Awaitable[Object]]
    # Validating admission, given the new object and the old.
    check: Callable[[Object, Object | None], Awaitable[None]]
    uid: str = ""  # a precondition


class Scope(NamedTuple):
    endpoint: Endpoint
    strategy: Strategy  # the resource's own, also at a subresource
    backend: Backend


class Handler(Printer):
    """Discovery says which verbs an endpoint has; only those are called."""

    reset_fields = FieldSet.of()
    keeps_sent_identity = False  # whether a create leaves the uid in the body, as a precondition

    def __init__(self, scope: Scope) -> None:
        self.endpoint = scope.endpoint
        self.resource = scope.endpoint.resource
        self.kind_strategy = scope.strategy
        self.features = scope.backend.features
        self.log = scope.backend.log
        self.clock = scope.backend.clock
        self.admission = scope.backend.admission
        self.authorizer = scope.backend.authorizer

    @cached_property
    def field_manager(self) -> FieldManager:
        endpoint, keeps = self.endpoint, self.endpoint.resource.features.since("1.36")
        return FieldManager(
            endpoint.scheme, endpoint.api_version, endpoint.subresource, self.reset_fields, keeps_emptied=keeps
        )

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
        """`obj` has been through mutating admission. Call `self.admission.validate` before acting on it."""
        raise method_not_allowed()

    async def update(self, request: Request, update: Update) -> Reply:
        raise method_not_allowed()

    async def delete(self, request: Request) -> Reply:
        """The DeleteOptions are `request.options`."""
        raise method_not_allowed()

    async def delete_collection(self, request: Request, options: ListOptions) -> Page:
        raise method_not_allowed()


class Connector(Handler):
    """An endpoint that streams, such as `exec`: it takes none of the verbs above, and its path may go on."""
