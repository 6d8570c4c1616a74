"""Old revisions stop being listable as time passes.

Every five minutes the real server has etcd forget what was old at its previous turn. Watches are not affected: they
are served from a cache that only size limits.
"""

from contextlib import suppress

from ...storage.errors import StorageError
from ...storage.log import ALL_RESOURCES, Log
from ..meta.clock import Clock

INTERVAL = 300
_OWN_KEY = "compactions", "latest"


class Compactor:
    """It has no timer, which would make a long jump of the clock slow. Writes and lists catch up on the turns."""

    def __init__(self, log: Log, clock: Clock) -> None:
        self._log, self._clock = log, clock
        self._next_turn = clock.now() + INTERVAL
        self._at_last_turn = self._expired = 0
        log.listen(ALL_RESOURCES, lambda change: self._take_turns(change.revision - 1))

    async def newest_expired(self) -> int:
        self._take_turns(self._log.revision)
        if self._log.revision == self._at_last_turn:
            # Each turn takes a revision, as in etcd, so that a list of a quiet cluster is not old when it begins.
            with suppress(StorageError):  # reads go on when the disk is full
                await self._log.write(*_OWN_KEY, based_on=None, build=None)
        return min(self._expired, self._log.revision - 1)

    def _take_turns(self, revision: int) -> None:
        """`revision` was the latest at each turn that has been missed."""
        if (late := self._clock.now() - self._next_turn) < 0:
            return
        turns = 1 + int(late // INTERVAL)
        self._expired = self._at_last_turn if turns == 1 else revision
        self._at_last_turn = revision
        self._next_turn += turns * INTERVAL
