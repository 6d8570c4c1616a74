"""What the write path is handed. Admission and authorization lie above it, so it knows them by these protocols."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from ...storage.log import Log
from ...storage.record import Change
from ..meta.clock import Clock
from ..meta.objects import Object
from ..meta.users import Access, Decision
from ..versions.features import Features
from .compaction import Compactor
from .request import Request


class Admitter(Protocol):
    """Each method refuses by raising ApiError."""

    async def mutate(self, request: Request, obj: Object, old: Object | None) -> Object: ...

    async def validate(self, request: Request, obj: Object, old: Object | None) -> None: ...

    async def admit_delete(self, request: Request, old: Object) -> None: ...

    async def admit_connect(self, request: Request, options: Object) -> None: ...


class Authorizer(Protocol):
    def allows(self, access: Access) -> bool: ...

    def decide(self, access: Access) -> Decision:
        """As `allows`, with the reason."""

    def authorize(self, access: Access) -> None:
        """Raises Forbidden unless the user may."""


@dataclass(frozen=True)
class Backend:
    log: Log
    clock: Clock
    admission: Admitter
    authorizer: Authorizer
    compactor: Compactor
    features: Features
    write_observers: list[Callable[[Request, Change], None]] = field(default_factory=list)  # told after the commit
