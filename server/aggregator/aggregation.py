"""Holds the place of the aggregator, which costs nothing until an APIService names a Service."""

from typing import TYPE_CHECKING

from ...registry.assembly import Registry
from ...registry.bootstrap.api_services import API_SERVICES
from ...storage.record import Record
from ..certificates import Pair
from ..discovery import Discovery

if TYPE_CHECKING:
    from .aggregator import Aggregator


class Aggregation:
    def __init__(self, registry: Registry, discovery: Discovery, front_proxy_authority: Pair) -> None:
        self.aggregator: Aggregator | None = None
        self._parts = registry, discovery, front_proxy_authority
        self._spawn = registry.spawn
        registry.log.listen(API_SERVICES, lambda change: self._consider(change.after))
        for record in registry.log.records(API_SERVICES):
            self._consider(record)

    def _consider(self, record: Record | None) -> None:
        if self.aggregator is None and record and b'"service":' in record.data:
            self._spawn(self._start())

    async def _start(self) -> None:
        from .aggregator import Aggregator

        self.aggregator = self.aggregator or Aggregator(*self._parts)

    def close(self) -> None:
        if self.aggregator:
            self.aggregator.close()
