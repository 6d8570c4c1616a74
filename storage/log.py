"""The revision log. Reads come from memory; a write is seen, and answered, only after SQLite has committed it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .errors import Outdated, StorageError
from .formats import FORMAT_1_KUBERNETES, KUBERNETES_VERSION
from .history import History
from .index import Index
from .record import PARSED, Change, Pairs, Record

if TYPE_CHECKING:
    from .database import Database

Listener = Callable[[Change], None]
Build = Callable[[int], Record]  # a record holds its own revision, so it is made once that is known

ALL_RESOURCES = "*"
_BATCH_WRITES = 128
_COMPACT_EVERY = 1000
_logger = logging.getLogger("kubesim")


class Edit(NamedTuple):
    resource: str
    key: str
    build: Build | None  # None deletes


class _Write(NamedTuple):
    """Changes that are committed together or not at all."""

    changes: list[Change]
    answer: asyncio.Future[None]  # for its caller, who may give up and cancel it
    over: asyncio.Future[None]  # for later writes to the same keys


class Log:
    def __init__(self) -> None:
        self.revision = 1  # of the latest commit; clients give 0 a meaning of its own
        self.size = 0  # the records of all resources
        self.history = History()
        self.settings: dict[str, str] = {}  # kept with the records, such as the credentials
        self._indexes: defaultdict[str, Index] = defaultdict(Index)
        self._listeners: defaultdict[str, dict[Listener, None]] = defaultdict(dict)
        self._database: Database | None = None
        self._issued = 1
        self._compacted = 0
        self._queue: list[_Write] = []
        self._uncommitted: dict[tuple[str, str], asyncio.Future[None]] = {}
        self._seeded: list[Change] = []  # not yet in SQLite
        self._holds_back = False
        self._writer: asyncio.Task[None] | None = None

    async def open_file(self, path: Path) -> None:
        """Keep the log in a file, and load what that holds. Without this call it is kept in memory."""
        from .database import COMPACTED, Database

        self._database = await Database.open(path)
        try:
            self.settings = await self._database.settings()
            self._compacted = int(self.settings.pop(COMPACTED, 0))
            self.history = History(self._compacted)
            for revision, resource, key, record in await self._database.revisions():
                self._record(Change(resource, key, revision, self.get(resource, key), record))
        except Exception as error:
            await self.close()
            raise StorageError(f"{path} is damaged: {error}") from error
        self.revision = self._issued = max(self.revision, self._compacted)

    @asynccontextmanager
    async def founding(self) -> AsyncIterator[None]:
        """What is written meanwhile reaches an empty file in one commit at the end, or never. So answer no client."""
        self._holds_back = self._database is not None and not self.size
        yield
        if self._holds_back:
            self._holds_back = False
            await self._enqueue([])

    async def seed(self, build: Callable[[int], Iterable[Record]]) -> None:
        """Fill a new log with records, which `build` numbers from the revision that it is given.

        Those who listen to their resources are told. In memory, SQLite is opened by the first real write.
        """
        for record in build(self._issued + 1):
            change = Change(record.resource, record.key, record.revision, self.get(record.resource, record.key), record)
            self._seeded.append(change)
            self._issued = change.revision
            self._record(change)
            if self._listeners.get(change.resource):
                self._announce(change)
        if self._database and not self._holds_back:
            await self._opened()

    def adopt(self, records: Iterable[Record]) -> None:
        """Fill an empty log in memory with the records of another, oldest first. They keep their revisions."""
        for record in records:
            self._seeded.append(Change(record.resource, record.key, record.revision, None, record))
            self.size += self._indexes[record.resource].put(record.key, record)
            self.revision = self._issued = record.revision
        self.history.forget(self.revision)

    @property
    def kubernetes_version(self) -> str | None:
        """Of the objects in the file, if it has any."""
        return self.settings.get(KUBERNETES_VERSION, FORMAT_1_KUBERNETES) if self.resources() else None

    async def save_settings(self, settings: dict[str, str]) -> None:
        await self.flush()
        if self._database:
            await self._database.save_settings(settings)
        self.settings |= settings

    def get(self, resource: str, key: str) -> Record | None:
        return self._indexes[resource].records.get(key)

    def count(self, resource: str) -> int:
        return len(self._indexes[resource].records)

    def records(self, resource: str) -> Iterable[Record]:
        """In no set order. Do not keep it across an await."""
        return self._indexes[resource].records.values()

    def resources(self) -> list[str]:
        return [resource for resource, index in self._indexes.items() if index.records]

    def candidates(self, resource: str, labels: Pairs, fields: Pairs, start: str, revision: int) -> Iterator[Record]:
        """As `Index.candidates`. At an earlier revision, which must be in the history, others may be among them."""
        current = self._indexes[resource].candidates(labels, fields, start)
        if revision >= self.revision:
            return current
        then = {change.key: change.before for change in reversed(self.history.since(resource, revision))}
        if not then:
            return current
        records = [record for record in current if record.key not in then]
        records += (record for record in then.values() if record and record.key >= start)
        return iter(sorted(records, key=lambda record: record.key))

    def reindex(self, resource: str, fields_of: Callable[[Record], Pairs]) -> None:
        """For when the selectable fields of a resource have changed."""
        index = self._indexes[resource]
        for old in list(index.records.values()):
            index.put(old.key, Record(resource, old.key, old.revision, old.data, old.labels, fields_of(old)))

    def listen(self, resource: str, listener: Listener) -> Callable[[], None]:
        """Call `listener` with each change, in order, before its write is answered. Returns how to stop."""
        listeners = self._listeners[resource]
        listeners[listener] = None
        return lambda: listeners.pop(listener, None)

    async def write(
        self,
        resource: str,
        key: str,
        based_on: Record | None,
        build: Build | None,
        gives_way: bool = True,
        parsed: object = None,
    ) -> Change:
        """Create, replace or (without `build`) delete, if `based_on` is still current. Raises Outdated if not.

        A caller that writes in a loop must give way to other tasks, or it would starve them. `parsed` is what the
        record's data parses to. It is handed to the listeners, who may keep it.
        """
        while (ahead := self._uncommitted.get((resource, key))) is not None:
            await asyncio.wait([ahead])
        before = self.get(resource, key)
        if (before and before.revision) != (based_on and based_on.revision):
            raise Outdated
        after = build(self._issued + 1) if build else None
        change = Change(resource, key, self._issued + 1, before, after, {PARSED: parsed})
        database = self._database
        if database is None or not database.in_memory or self._writer or self._seeded or self._compaction_is_due:
            await self._enqueue([change])
            return change
        database.append_now(change)
        self._issued = change.revision
        self._record(change)
        self._announce(change)
        if gives_way:
            await asyncio.sleep(0)
        return change

    async def write_together(self, plan: Callable[[], Iterable[Edit]]) -> None:
        """Commit and announce many edits as one step. They are planned once no other write is under way."""
        await self.flush()
        changes: list[Change] = []
        planned: dict[tuple[str, str], Record | None] = {}
        for revision, (resource, key, build) in enumerate(plan(), self._issued + 1):
            before = planned.get((resource, key), self.get(resource, key))
            planned[resource, key] = after = build(revision) if build else None
            changes.append(Change(resource, key, revision, before, after))
        if changes:
            await self._enqueue(changes)

    def _enqueue(self, changes: list[Change]) -> asyncio.Future[None]:
        self._issued += len(changes)
        loop = asyncio.get_running_loop()
        write = _Write(changes, loop.create_future(), loop.create_future())
        for change in changes:
            self._uncommitted[change.resource, change.key] = write.over
        self._queue.append(write)
        if self._writer is None:
            self._writer = loop.create_task(self._drain())
        return write.answer

    @property
    def busy(self) -> bool:
        return self._writer is not None

    async def flush(self) -> None:
        while self._writer:
            await asyncio.wait([self._writer])

    async def close(self) -> None:
        await self.flush()
        if self._database:
            await self._database.close()
            self._database = None

    async def _opened(self) -> "Database":
        if self._database is None:
            from .database import Database

            self._database = await Database.open(None)
        if self._seeded:
            await self._database.append(self._seeded)
            self._seeded = []
        return self._database

    async def _drain(self) -> None:
        try:
            while self._queue:
                batch, self._queue = self._queue[:_BATCH_WRITES], self._queue[_BATCH_WRITES:]
                await self._commit(batch)
                if self._database and self._compaction_is_due:
                    await self._compact(self._database)
        finally:
            self._writer = None

    async def _commit(self, batch: list[_Write]) -> None:
        changes = [change for write in batch for change in write.changes]
        try:
            if self._holds_back:
                self._seeded += changes
            else:
                await (await self._opened()).append(changes)
        except Exception as error:
            for write in batch:
                if not write.answer.cancelled():
                    write.answer.set_exception(error)
        else:
            for change in changes:
                self._record(change)
                self._announce(change)
        for write in batch:
            write.over.set_result(None)
            if not write.answer.done():
                write.answer.set_result(None)
        for change in changes:
            self._uncommitted.pop((change.resource, change.key), None)

    @property
    def _compaction_is_due(self) -> bool:
        return self.history.compacted >= self._compacted + _COMPACT_EVERY and not self._holds_back

    async def _compact(self, database: "Database") -> None:
        last = self.history.compacted
        with suppress(StorageError):  # on a full disk; it is tried again after the next write
            await database.compact(self._compacted + 1, last)
            self._compacted = last

    def _record(self, change: Change) -> None:
        self.size += self._indexes[change.resource].put(change.key, change.after)
        self.revision = change.revision
        if change.revision > self._compacted:
            self.history.append(change)

    def _announce(self, change: Change) -> None:
        for listener in (*self._listeners[change.resource], *self._listeners[ALL_RESOURCES]):
            try:
                listener(change)
            except Exception:
                _logger.exception("a listener failed on %s %s", change.resource, change.key)
        change.shared.clear()
