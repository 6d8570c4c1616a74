"""The real server stores a new claim without its phase, which it adds on reading.

So the first update of a claim makes a new revision even if it changes nothing.
"""

from typing import cast

from ....storage.log import Log
from ....storage.record import Change, Record
from ...rest.handler import Scope
from ...rest.resources import store_of
from ...rest.store import Store
from ...rest.strategy import Strategy


class NewClaims:
    """The keys of the claims that have been written only once."""

    def __init__(self, log: Log) -> None:
        self.keys: set[str] = set()
        log.listen("persistentvolumeclaims", self._on_change)

    def _on_change(self, change: Change) -> None:
        if change.before is None:
            self.keys.add(change.key)
        else:
            self.keys.discard(change.key)


class ClaimStore(Store):
    def __init__(self, scope: Scope, strategy: Strategy) -> None:
        super().__init__(scope, strategy)
        self._new: NewClaims = (
            cast(ClaimStore, store_of(self.resource))._new if self.endpoint.subresource else NewClaims(self.log)
        )

    def holds_already(self, record: Record, data: bytes) -> bool:
        return record.key not in self._new.keys and super().holds_already(record, data)
