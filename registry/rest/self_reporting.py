"""Kinds whose status the API server keeps up itself, with no controller: flow schemas and API services."""

from ..catalog.catalog import Catalog
from ..meta.errors import ApiError
from ..meta.objects import Object, condition_of
from ..meta.tasks import Spawn
from .handler import Scope
from .informer import InformerFactory
from .store import Store
from .strategy import Strategy


class SelfReportingStore(Store):
    def __init__(
        self, scope: Scope, strategy: Strategy, *, informer: InformerFactory, catalog: Catalog, spawn: Spawn
    ) -> None:
        super().__init__(scope, strategy)
        self.informer = informer
        self.catalog = catalog
        self._spawn = spawn

    async def report(self, name: str) -> None:
        """Runs after each write of this object has been answered. It must not write a status that is right already."""
        raise NotImplementedError

    def after_write(self, key: str) -> None:
        self._spawn(self._report(key))

    async def _report(self, key: str) -> None:
        try:
            await self.report(key)
        except ApiError as error:
            if error.reason not in ("NotFound", "Conflict"):  # a later write won, and has a report of its own
                raise


def lacks_condition(obj: Object, wanted: Object) -> bool:
    return not wanted.items() <= (condition_of(obj, wanted["type"]) or {}).items()
