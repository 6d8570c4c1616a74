"""The end of the write path: from a valid object to a record in the log."""

from collections.abc import Awaitable, Callable

from ...storage.errors import Outdated, StorageError
from ...storage.record import Record
from ..fieldmanager.timestamps import keep_times_if_unchanged
from ..meta import errors
from ..meta.objects import Object
from . import records
from .handler import Scope
from .reader import Reader
from .request import Reply, Request
from .strategy import Strategy


class Committer(Reader):
    """`commit` and `remove` raise Outdated if `record` is no longer the current one.

    Informers go on to share the parts of an object that has been committed, so never change it afterwards.
    """

    def __init__(self, scope: Scope, strategy: Strategy) -> None:
        super().__init__(scope)
        self.strategy = strategy
        self.reset_fields = strategy.reset_fields
        self._write_observers = scope.backend.write_observers

    async def modify(self, request: Request, change: Callable[[Object], Awaitable[None]]) -> Reply:
        """Change the stored object in place, for the server's own edits: no manager, strategy or admission."""
        while True:
            record = self.record(request)
            obj = await self.read(record)
            await change(obj)
            try:
                return await self.commit(request, obj, record)
            except Outdated:
                continue

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        dry_run = request.dry_run
        if record or not dry_run:  # a create that is not stored answers with the version that it was sent
            obj["metadata"]["resourceVersion"] = str(record.revision if record else 0)
        if not dry_run:
            obj["metadata"].pop("selfLink", None)
        if obj["apiVersion"] != self.scheme.storage_version:
            (obj,) = await self.scheme.convert_all([obj], self.scheme.storage_version)
        codec = self.scheme.codecs[self.scheme.storage_version]
        obj = request.shaper.finish(codec, obj)
        if old is not None:
            keep_times_if_unchanged(obj, old)
        key, code = records.key_for(obj), 200 if record else 201
        if dry_run:
            if self.log.get(self.resource.storage, key) is not record:
                raise Outdated
            return Reply(obj=obj, code=code)
        data = records.encode_within_limit(obj, codec.typed, may_drop_owners=not request.is_apply)
        if record is not None and self.holds_already(record, data):
            return Reply(record)
        build = records.builder(self.resource, obj, data, key)
        return Reply(await self._write(request, key, record, build, obj if codec.typed else None), code=code)

    def holds_already(self, record: Record, data: bytes) -> bool:
        return data == record.data

    async def remove(self, request: Request, record: Record) -> None:
        if not request.dry_run:
            await self._write(request, record.key, record, None, None)

    async def _write(
        self,
        request: Request,
        key: str,
        record: Record | None,
        build: Callable[[int], Record] | None,
        obj: Object | None,
    ) -> Record | None:
        try:
            change = await self.log.write(self.resource.storage, key, record, build, request.gives_way, obj)
        except StorageError as error:
            raise errors.internal_error(str(error)) from error
        for observer in self._write_observers:
            observer(request, change)
        self.after_write(key)
        return change.after

    def after_write(self, key: str) -> None:
        """Runs when the log has changed: not after a dry run, nor after a write that changes nothing."""
