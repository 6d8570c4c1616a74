"""Kinds whose status the API server keeps up itself, with no controller: flow schemas and API services."""

from collections.abc import Callable

from ..storage.record import Record
from .meta.errors import ApiError
from .meta.objects import Object, condition_of
from .store import Store


class SelfReportingStore(Store):
    async def report(self, name: str) -> None:
        """Runs after each write of this object has been answered. It must not write a status that is right already."""
        raise NotImplementedError

    async def _write(self, key: str, record: Record | None, build: Callable[[int], Record] | None) -> Record | None:
        written = await super()._write(key, record, build)
        self.registry.spawn(self._report(key))
        return written

    async def _report(self, key: str) -> None:
        try:
            await self.report(key)
        except ApiError as error:
            if error.reason not in ("NotFound", "Conflict"):  # a later write won, and has a report of its own
                raise


def lacks_condition(obj: Object, wanted: Object) -> bool:
    return not wanted.items() <= (condition_of(obj, wanted["type"]) or {}).items()
