"""All that a trace is made of, taken in one turn of the event loop, so that another thread can do the slow part."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from ...registry.assembly import Registry
from ...storage.record import Record
from .journal import Entry, Journal, Log, Write
from .logs import logs_of

Subject = tuple[str, str]  # a resource, and an object's key


@dataclass(frozen=True)
class Capture:
    version: str
    entries: list[Entry]
    first_number: int  # of the first entry, counted from the journal's beginning
    start: dict[Subject, Record | None]  # every object, as it was before the first entry
    logs: dict[str, list[Log]]
    tokens: list[str]
    gaps: list[str]
    is_recorded: bool


def capture(registry: Registry, journal: Journal, since: int, tokens: Iterable[str]) -> Capture:
    dropped = journal.length - len(journal.entries)
    entries = list(islice(journal.entries, max(since - dropped, 0), None))
    gaps = sorted(journal.gaps)
    if dropped > since:
        gaps.insert(0, f"its first {dropped - since:,} steps were dropped to make room")
    logs = journal.logs | {uid: logs_of(registry.pod_logs, uid) for uid in registry.pod_logs.uids()}
    start = _state_before(registry, entries)
    version = registry.features.version
    return Capture(version, entries, max(since, dropped), start, logs, list(tokens), gaps, journal.is_recorded)


def _state_before(registry: Registry, entries: list[Entry]) -> dict[Subject, Record | None]:
    log = registry.log
    now = {(resource, record.key): record for resource in log.resources() for record in log.records(resource)}
    changes = (entry.change for entry in reversed(entries) if isinstance(entry, Write))
    return {**now, **{(change.resource, change.key): change.before for change in changes}}
