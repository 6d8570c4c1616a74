"""The one connection to SQLite: opening, checking, appending and compacting."""

import os
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite
import orjson

from . import tables
from .errors import StorageError
from .formats import KUBERNETES_VERSION, NEWEST_FORMAT, format_for
from .record import Change, Record

COMPACTED = "compacted"
_ROWS_PER_STATEMENT = 512
_HEADER = b"SQLite format 3\0"
# POSIX drops a process's locks on a file when it closes any descriptor of it, so one that is held here is never opened.
_held_here: dict[str, object] = {}


class Database:
    def __init__(self, path: Path | None, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._sqlite = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=0, check_same_thread=False)
        self._connection = aiosqlite.Connection(lambda: self._sqlite, iter_chunk_size=1)
        self._run = self._connection.execute_fetchall  # one trip to the connection's thread; a cursor takes three
        self.in_memory = path is None

    @classmethod
    async def open(cls, path: Path | None) -> "Database":
        """In memory, or in a file that is then held exclusively. A file that is refused is left as it was."""
        with ExitStack() as cleanup:
            if path is not None:
                cleanup.enter_context(_holding(path))
                _check_header(path)
            database = cls(path, cleanup.pop_all())
        await database._connection
        try:
            await (database._create() if path is None else database._claim_file(path))
        except BaseException:
            await database.close()
            raise
        return database

    async def _claim_file(self, path: Path) -> None:
        try:
            await self._run("PRAGMA locking_mode = EXCLUSIVE")
            await self._run("BEGIN EXCLUSIVE")
            version = await self._value("PRAGMA user_version")
            health = await self._value("PRAGMA quick_check(1)")
            await self._run("ROLLBACK")
            if version > NEWEST_FORMAT:
                raise StorageError(f"{path} was written by a newer kubesim (format {version}); upgrade to open it")
            if health != "ok":
                raise StorageError(f"{path} is damaged: {' '.join(health.split())}")
            if version == 0:
                await self._create()
            await self._run("PRAGMA journal_mode = WAL")
            await self._run("PRAGMA synchronous = FULL")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StorageError(f"{path} is in use by another server") from error
            raise StorageError(f"{path} is damaged or cannot be written: {error}") from error

    async def _create(self) -> None:
        if self.in_memory:  # most records fill just over half of a page of the usual size
            await self._run("PRAGMA page_size = 16384")
            await self._run("PRAGMA locking_mode = EXCLUSIVE")
        marks = f"PRAGMA application_id = {tables.APPLICATION_ID}; PRAGMA user_version = 1"
        cursor = await self._connection.executescript(f"BEGIN; {'; '.join(tables.CREATE)}; {marks}; COMMIT")
        await cursor.close()

    async def _value(self, pragma: str) -> Any:
        return next(iter(await self._run(pragma)))[0]

    async def settings(self) -> dict[str, str]:
        return {row[0]: row[1] for row in await self._run(tables.ALL_SETTINGS)}

    async def save_settings(self, settings: dict[str, str]) -> None:
        async with self._transaction():
            for pair in settings.items():
                await self._run(tables.SAVE_SETTING, pair)
            if version := settings.get(KUBERNETES_VERSION):
                await self._run(f"PRAGMA user_version = {format_for(version):d}")

    async def revisions(self) -> Iterable[tuple[int, str, str, Record | None]]:
        """Every row, oldest first, as its revision, resource, key and record."""
        return [
            (revision, resource, key, data and Record(resource, key, revision, data, *orjson.loads(attributes)))
            for revision, resource, key, data, attributes, _ in await self._run(tables.ALL_REVISIONS)
        ]

    async def append(self, changes: list[Change]) -> None:
        """All of them or none."""
        if len(changes) <= _ROWS_PER_STATEMENT:
            if changes:
                await self._insert(changes)
            return
        async with self._transaction():
            for start in range(0, len(changes), _ROWS_PER_STATEMENT):
                await self._insert(changes[start : start + _ROWS_PER_STATEMENT])

    def append_now(self, change: Change) -> None:
        """In memory an insert never waits, and takes less time than the trip to the connection's thread."""
        try:
            self._sqlite.execute(tables.append(1), _row(change))
        except sqlite3.Error as error:
            raise _not_stored(error) from error

    async def _insert(self, changes: list[Change]) -> None:
        try:
            await self._run(tables.append(len(changes)), [value for change in changes for value in _row(change)])
        except sqlite3.Error as error:
            raise _not_stored(error) from error

    async def compact(self, first: int, last: int) -> None:
        async with self._transaction():
            for statement in tables.COMPACT:
                await self._run(statement, (first, last))
            await self._run(tables.SAVE_SETTING, (COMPACTED, str(last)))

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[None]:
        try:
            await self._run("BEGIN")
            yield
            await self._run("COMMIT")
        except sqlite3.Error as error:
            raise _not_stored(error) from error
        finally:
            if self._connection.in_transaction:
                await self._connection.rollback()

    async def close(self) -> None:
        await self._connection.close()
        # aiosqlite reports the close just before its thread ends, and offers no way to wait for that.
        self._connection._thread.join()
        self._cleanup.close()


def _row(change: Change) -> tuple[Any, ...]:
    after, before = change.after, change.before
    content = (after.data, orjson.dumps((after.labels, after.fields))) if after else (None, None)
    return change.revision, change.resource, change.key, *content, before and before.revision


def _not_stored(error: sqlite3.Error) -> StorageError:
    return StorageError(f"the write could not be stored: {error}")


@contextmanager
def _holding(path: Path) -> Iterator[None]:
    name, claim = os.path.realpath(path), object()
    if _held_here.setdefault(name, claim) is not claim:
        raise StorageError(f"{path} is in use by another server")
    try:
        yield
    finally:
        del _held_here[name]


def _check_header(path: Path) -> None:
    """Create the file, for its owner only, or else make sure that it is ours before SQLite may touch it."""
    try:
        with open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600)) as file:
            header = file.read(72)
        if header and not (header.startswith(_HEADER) and int.from_bytes(header[68:]) == tables.APPLICATION_ID):
            raise StorageError(f"{path} is not a kubesim data file")
        if not header:
            path.chmod(0o600)
    except OSError as error:
        raise StorageError(f"cannot open {path}: {error.strerror}") from error
