"""The real server stores a new claim without its phase, which it adds on reading.

So the first update of a claim makes a new revision even if it changes nothing.
"""

from typing import TYPE_CHECKING

from ....storage.record import Change, Record
from ...store import Store
from ..base import Strategy

if TYPE_CHECKING:
    from ...registry import Registry
    from ...resources import Endpoint


class NewClaims:
    """The keys of the claims that have been written only once."""

    def __init__(self, registry: "Registry") -> None:
        self.keys: set[str] = set()
        registry.log.listen("persistentvolumeclaims", self._on_change)

    def _on_change(self, change: Change) -> None:
        if change.before is None:
            self.keys.add(change.key)
        else:
            self.keys.discard(change.key)


class ClaimStore(Store):
    def __init__(self, endpoint: "Endpoint", strategy: Strategy) -> None:
        super().__init__(endpoint, strategy)
        self._new = self.registry.part(NewClaims)

    def holds_already(self, record: Record, data: bytes) -> bool:
        return record.key not in self._new.keys and super().holds_already(record, data)
