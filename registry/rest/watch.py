"""A watch: the changes to a selection, as events that wait in a queue until their reader takes them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...storage.errors import Compacted
from ...storage.log import Log
from ...storage.record import Change, Record
from ..meta import errors
from ..meta.errors import ApiError
from .listing import ListOptions, Selection, refuse_future

MAX_BACKLOG_BYTES = 16 * 2**20


@dataclass(slots=True)
class Event:
    type: str
    revision: int
    record: Record | None = None  # for DELETED, the last state that was selected; None for a bookmark
    ends_initial_events: bool = False
    encoded: dict[Any, bytes] = field(default_factory=dict)  # by form; watchers share their events


class Watch:
    def __init__(self, log: Log, selection: Selection, options: ListOptions, since: int) -> None:
        self.ended = False
        self.error: ApiError | None = None  # the last word, after the events that came before it
        self.on_overflow: Callable[[], None] | None = None
        # Lets the reader take an event on the spot, if none is waiting. It returns whether it did.
        self.deliver: Callable[[Event], bool] | None = None
        self._log = log
        self._selection = selection
        self._waiting: list[Event] = []
        self._backlog = 0
        self._ready = asyncio.Event()
        self._stop_listening = log.listen(selection.resource, self._on_change)
        try:
            self._start(options, since)
        except ApiError as error:
            self.end(error)

    def _start(self, options: ListOptions, since: int) -> None:
        log = self._log
        if options.initial_events or (options.initial_events is None and not since):
            refuse_future(log, since)
            self._waiting = [
                Event("ADDED", record.revision, record) for record in self._selection.records(log, log.revision)
            ]
            if options.bookmarks and options.watch_list:
                self._waiting.append(Event("BOOKMARK", log.revision, ends_initial_events=True))
        elif since:
            try:
                missed = log.history.since(self._selection.resource, since)
            except Compacted as compacted:
                raise errors.expired(f"too old resource version: {since} ({compacted.oldest})") from None
            self._waiting = [event for change in missed if (event := self._event(change))]
        self._since = since

    def _event(self, change: Change) -> Event | None:
        holds = self._selection.holds
        was = change.before is not None and holds(change.before)
        if change.after is not None and holds(change.after):
            kind, record = "MODIFIED" if was else "ADDED", change.after
        elif was and change.before:
            kind, record = "DELETED", change.before
        else:
            return None
        return change.shared.get(kind) or Event(kind, change.revision, record)

    def _on_change(self, change: Change) -> None:
        event = self._event(change)
        if event is None or event.record is None or event.revision <= self._since:
            return
        change.shared[event.type] = event
        if not self._waiting and self.deliver and self.deliver(event):
            return
        self._waiting.append(event)
        self._backlog += len(event.record.data)
        self._ready.set()
        if self._backlog > MAX_BACKLOG_BYTES:
            self._waiting.clear()
            self.end()
            if self.on_overflow:
                self.on_overflow()

    def bookmark(self) -> None:
        if not self.ended:
            self._waiting.append(Event("BOOKMARK", self._log.revision))
            self._ready.set()

    async def take(self) -> list[Event]:
        """The events that are waiting, once there are any. Empty when the watch has ended."""
        while not self._waiting and not self.ended:
            self._ready.clear()
            await self._ready.wait()
        events, self._waiting, self._backlog = self._waiting, [], 0
        return events

    def end(self, error: ApiError | None = None) -> None:
        if not self.ended:
            self.ended, self.error = True, error
            self._stop_listening()
            self._ready.set()
