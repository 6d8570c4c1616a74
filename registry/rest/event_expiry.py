"""An Event goes an hour after it was last written, whatever holds it, as its lease in etcd would run out."""

from collections import OrderedDict
from collections.abc import Iterator

from ...storage.log import Edit, Log
from ...storage.record import Change
from ..meta.clock import Clock
from ..meta.tasks import Spawn

_EVENTS = "events"
EVENT_LIFETIME_SECONDS = 3600


class EventExpiry:
    """It follows the log, so events that come from a data file or a snapshot get their hour too."""

    def __init__(self, log: Log, clock: Clock, spawn: Spawn) -> None:
        self._log = log
        self._clock = clock
        self._spawn = spawn
        self._deadlines: OrderedDict[str, float] = OrderedDict()  # by key, soonest first
        self._scheduled = False
        for record in log.records(_EVENTS):
            self._renew(record.key)
        log.listen(_EVENTS, self._on_change)

    def _on_change(self, change: Change) -> None:
        self._deadlines.pop(change.key, None)
        if change.after:
            self._renew(change.key)

    def _renew(self, key: str) -> None:
        self._deadlines[key] = self._clock.now() + EVENT_LIFETIME_SECONDS
        self._schedule()

    def _schedule(self) -> None:
        if self._deadlines and not self._scheduled:
            self._scheduled = True
            soonest = next(iter(self._deadlines.values()))
            self._clock.call_at(soonest, lambda: self._spawn(self._expire(soonest)))

    async def _expire(self, deadline: float) -> None:
        try:
            await self._log.write_together(lambda: self._take_due(max(deadline, self._clock.now())))
        finally:
            self._scheduled = False
        self._schedule()

    def _take_due(self, now: float) -> Iterator[Edit]:
        while self._deadlines and next(iter(self._deadlines.values())) <= now:
            yield Edit(_EVENTS, self._deadlines.popitem(last=False)[0], None)
