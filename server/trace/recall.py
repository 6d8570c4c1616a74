"""A journal of the time when nothing was recorded, put together from the log's history and the request log."""

from collections.abc import Iterable

from ...registry.assembly import Registry
from ...registry.meta.objects import Qualified
from ...storage.record import key_of
from ..control.request_log import LoggedRequest, RequestLog
from .journal import Entry, Journal, Write

WRITING_VERBS = ("create", "update", "patch", "delete", "deletecollection")


def recall(registry: Registry, requests: RequestLog, after_revision: int) -> Journal:
    history, journal = registry.log.history, Journal()
    changes = (change for change in history if change.revision > after_revision and (change.before or change.after))
    writes = {change.revision: Write(change) for change in changes}
    _find_causes(writes, requests.entries)
    entries: list[Entry] = [*writes.values(), *requests.entries]
    for entry in sorted(entries, key=_place):
        journal.add(entry)
    if history.compacted > after_revision:
        journal.gaps.add(f"revisions up to {history.compacted} had been compacted")
    if len(requests.entries) == requests.entries.maxlen:
        journal.gaps.add(f"the request log held only the last {len(requests.entries):,} requests")
    return journal


def subject_of(request: LoggedRequest) -> tuple[str, str]:
    """The resource and the key, as the log has them."""
    namespace = "" if request.resource == "namespaces" else request.namespace
    return str(Qualified(request.group, request.resource)), key_of(namespace, request.name)


def _find_causes(writes: dict[int, Write], requests: Iterable[LoggedRequest]) -> None:
    """A request made the first change to its object that came while it was being served."""
    for request in requests:
        if request.verb not in WRITING_VERBS or (request.status >= 400 and "lost answer" not in request.fault):
            continue
        resource, key = subject_of(request)
        last = request.last_revision or request.first_revision + 1  # it has none if its answer was lost
        for write in filter(None, map(writes.get, range(request.first_revision + 1, last + 1))):
            found = write.change.key == key if request.name else write.change.key.startswith(key)
            if found and write.change.resource == resource and write.cause is None:
                write.cause, write.subresource = request, request.subresource
                if request.verb != "deletecollection":
                    break


def _place(entry: Entry) -> float:
    if isinstance(entry, LoggedRequest):
        return entry.first_revision + 0.5
    assert isinstance(entry, Write)
    return entry.change.revision
