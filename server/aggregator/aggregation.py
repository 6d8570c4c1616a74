"""Holds the place of the aggregator, which costs nothing until an APIService names a Service or a metric is set."""

from typing import TYPE_CHECKING

from ...controllers.assembly import ControllerParts
from ...registry.assembly import Registry
from ...registry.bootstrap.api_services import API_SERVICES
from ...storage.record import Record
from ..certificates import Pair
from ..discovery import Discovery

if TYPE_CHECKING:
    from .aggregator import Aggregator


class Aggregation:
    def __init__(
        self, registry: Registry, discovery: Discovery, front_proxy_authority: Pair, controllers: ControllerParts
    ) -> None:
        self.aggregator: Aggregator | None = None
        self._parts = registry, discovery, front_proxy_authority
        self._controllers = controllers
        self._spawn = registry.spawn
        controllers.usage_listeners.append(self._usage_changed)
        registry.log.listen(API_SERVICES, lambda change: self._consider(change.after))
        for record in registry.log.records(API_SERVICES):
            self._consider(record)

    def _usage_changed(self) -> None:
        series = self._controllers.usage.series
        if self.aggregator or series.metrics:
            self._load().show_metrics(series)

    def _consider(self, record: Record | None) -> None:
        if self.aggregator is None and record and b'"service":' in record.data:
            self._spawn(self._start())

    async def _start(self) -> None:
        self._load()

    def _load(self) -> "Aggregator":
        from .aggregator import Aggregator

        self.aggregator = self.aggregator or Aggregator(*self._parts, self._controllers.adapters)
        return self.aggregator

    def close(self) -> None:
        if self.aggregator:
            self.aggregator.close()
