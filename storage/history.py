"""The recent changes, for watches that resume and lists that read the past."""

from collections import deque
from collections.abc import Iterator
from itertools import takewhile

from .errors import Compacted
from .record import Change

KEPT_REVISIONS = 10_000
KEPT_BYTES = 32 * 2**20


class History:
    def __init__(self, floor: int = 0) -> None:
        self.compacted = floor  # every change up to this revision is forgotten
        self._changes: deque[Change] = deque()
        self._bytes = 0
        self._floor = floor
        # A quiet resource can be resumed from further back than a busy one.
        self._floors: dict[str, int] = {}

    def __iter__(self) -> Iterator[Change]:
        return iter(self._changes)

    def append(self, change: Change) -> None:
        self._changes.append(change)
        self._bytes += _superseded_bytes(change)
        while len(self._changes) > KEPT_REVISIONS or self._bytes > KEPT_BYTES:
            dropped = self._changes.popleft()
            self._bytes -= _superseded_bytes(dropped)
            self.compacted = self._floors[dropped.resource] = dropped.revision

    def forget(self, revision: int) -> None:
        """Drop all of it. `revision` is the latest."""
        self._changes.clear()
        self._floors.clear()
        self._bytes = 0
        self.compacted = self._floor = revision

    def since(self, resource: str, revision: int) -> list[Change]:
        """The changes to a resource after `revision`, oldest first."""
        if revision < (oldest := self.oldest(resource)):
            raise Compacted(oldest)
        newer = takewhile(lambda change: change.revision > revision, reversed(self._changes))
        return [change for change in newer if change.resource == resource][::-1]

    def oldest(self, resource: str) -> int:
        return self._floors.get(resource, self._floor)


def _superseded_bytes(change: Change) -> int:
    return len(change.before.data) if change.before else 0
