"""The one write path, from where `writes` leaves off: prepare, validate, and validating admission. `commit` ends it."""

from collections.abc import Iterable, Iterator

from ...storage.errors import Outdated
from ...storage.record import Record, key_of
from ..meta import errors, names
from ..meta.errors import ApiError, refuse_invalid
from ..meta.field import Errors, FieldError, invalid
from ..meta.metadata import METADATA, validate_metadata, validate_metadata_update
from ..meta.objects import Object, Qualified, copies
from . import deletion, records
from .commit import Committer
from .handler import Update
from .listing import ListOptions, Page, parse_revision
from .request import Reply, Request
from .revised_errors import as_revised, revised_warnings

_NAME_ATTEMPTS = 8
_KEPT_ON_UPDATE = ("creationTimestamp", "deletionTimestamp")
_KEPT_UNLESS_SENT = ("uid", "deletionGracePeriodSeconds")


class Store(Committer):
    # Creating

    async def create(self, request: Request, obj: Object) -> Reply:
        meta = obj["metadata"]
        if meta.get("name") or not meta.get("generateName"):
            return await self._create_named(request, obj)
        attempts, prefix = copies(obj), meta["generateName"]
        for attempts_left in reversed(range(_NAME_ATTEMPTS)):
            attempt = next(attempts)
            attempt["metadata"]["name"] = names.generate_name(prefix)
            try:
                return await self._create_named(request, attempt)
            except ApiError as error:
                if error.reason != "AlreadyExists" or not attempts_left:
                    raise
        raise AssertionError("unreachable")

    async def _create_named(self, request: Request, obj: Object) -> Reply:
        with records.finishing(request):
            await self._prepare_create(request, obj)
            await self.admission.validate(request, obj, None)
            meta = obj["metadata"]
            if meta.get("resourceVersion", "0").strip("0").isdecimal() and not request.dry_run:
                raise errors.unclassified("resourceVersion should not be set on objects to be created")
            try:
                return await self.commit(request, obj, None)
            except Outdated:
                raise self._name_taken(meta) from None

    async def _prepare_create(self, request: Request, obj: Object) -> None:
        strategy, meta = self.strategy, obj["metadata"]
        meta["uid"], meta["creationTimestamp"] = names.new_uid(), self.clock.timestamp()
        await strategy.begin_create(obj, request)
        place(obj, request)
        strategy.discard_reset_fields(obj, None)
        if strategy.generation_follows:
            meta["generation"] = 1
        strategy.prepare_for_create(obj)
        self._refuse(obj, strategy.validate_create(obj))
        self._refuse(obj, validate_metadata(meta, names.path_segment, namespaced=self.resource.namespaced))
        self._warn(request, strategy.warnings_on_create(obj))
        strategy.canonicalize(obj)

    def _name_taken(self, meta: Object) -> ApiError:
        holder = self.log.get(self.resource.storage, key_of(meta.get("namespace", ""), meta["name"]))
        leaving = holder and "deletionTimestamp" in self.scheme.read(holder)["metadata"]
        error = errors.already_exists(
            self.resource.qualified, meta["name"], "object is being deleted: " if leaving else ""
        )
        if meta.get("generateName") and error.details:
            error.message += ", the server was not able to generate a unique name for the object"
            error.details["retryAfterSeconds"] = 1
        return error

    # Updating

    async def update(self, request: Request, update: Update) -> Reply:
        while True:
            try:
                with records.finishing(request):
                    return await self._attempt_update(request, update)
            except Outdated:
                continue

    async def _attempt_update(self, request: Request, update: Update) -> Reply:
        may_create = not self.endpoint.subresource and (request.is_apply or self.strategy.allow_create_on_update)
        record = self.find(request) if may_create else self.record(request)
        old = await self.read(record) if record else None
        self._check_uid(request, update.uid, old)
        obj = await update.make(old)
        if record is None or old is None:
            await self._prepare_create(request, obj)
            await update.check(obj, None)
            return await self.commit(request, obj, None)
        self._check_version(request, obj["metadata"], record)
        await self._prepare_update(request, obj, old)
        await update.check(obj, old)
        if deletion.is_finalized(obj, old) and self.kind_strategy.may_go_when_finalized(obj):
            await self.remove(request, record)
            return Reply(obj=obj)
        return await self.commit(request, obj, record, old)

    def _check_uid(self, request: Request, uid: str, old: Object | None) -> None:
        stored = old["metadata"]["uid"] if old else ""
        if uid and uid != stored:
            why = (
                f"StorageError: invalid object, Code: 4, Key: {records.etcd_key(self.resource, request)}, "
                f"ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: UID in precondition: {uid}, "
                f"UID in object meta: {stored}"
            )
            raise errors.conflict(self.resource.qualified, request.name, why)

    def _check_version(self, request: Request, meta: Object, record: Record) -> None:
        try:
            sent = parse_revision(meta.get("resourceVersion", ""))
        except ValueError as error:
            raise errors.unclassified(str(error)) from None
        if not sent and not self.strategy.allow_unconditional_update:
            missing = invalid(METADATA / "resourceVersion", 0, "must be specified for an update")
            raise errors.invalid(self.resource.qualified, request.name, [missing])
        if sent and sent != record.revision:
            raise errors.conflict(self.resource.qualified, request.name)
        meta["resourceVersion"] = str(record.revision)

    async def _prepare_update(self, request: Request, obj: Object, old: Object) -> None:
        strategy, before = self.strategy, old["metadata"]
        await strategy.begin_update(obj, old, request)
        place(obj, request)
        obj["metadata"]["generation"] = before.get("generation", 0)
        strategy.discard_reset_fields(obj, old)
        strategy.prepare_for_update(obj, old)
        meta = obj["metadata"]
        if strategy.changes_generation(obj, old):
            meta["generation"] = before.get("generation", 0) + 1
        if not meta.get("generation"):
            meta.pop("generation", None)
        meta |= {name: before[name] for name in _KEPT_ON_UPDATE if name in before}
        meta |= {name: before[name] for name in _KEPT_UNLESS_SENT if name in before and name not in meta}
        self._refuse(obj, self._validate_update(obj, old), old)
        self._warn(request, strategy.warnings_on_update(obj, old))
        strategy.canonicalize(obj)

    def _validate_update(self, obj: Object, old: Object) -> Errors:
        yield from validate_metadata(obj["metadata"], names.path_segment, namespaced=self.resource.namespaced)
        yield from validate_metadata_update(obj["metadata"], old["metadata"])
        yield from self.strategy.validate_update(obj, old)

    def _refuse(self, obj: Object, found: Iterable[FieldError], old: Object | None = None) -> None:
        if not (faults := list(found)):
            return
        kind = Qualified(self.hub.rpartition("/")[0], obj["kind"])
        if not self.features.since("1.34"):
            from .older_wording import as_before_1_34

            faults = [*map(as_before_1_34, faults)]
        refuse_invalid(kind, obj["metadata"].get("name", ""), as_revised(faults, self.features, old))

    def _warn(self, request: Request, found: Iterator[str]) -> None:
        if warnings := list(found):
            request.warnings += revised_warnings(warnings, self.features)

    # Deleting

    async def delete(self, request: Request) -> Reply:
        return await deletion.delete(self, request)

    async def delete_collection(self, request: Request, options: ListOptions) -> Page:
        return await deletion.delete_collection(self, request, options)


def place(obj: Object, request: Request) -> None:
    """Put the object in the request's namespace, or refuse it if it names another."""
    meta = obj["metadata"]
    if not request.namespace:
        meta.pop("namespace", None)
    elif not meta.get("namespace"):
        meta["namespace"] = request.namespace
    elif meta["namespace"] != request.namespace:
        raise errors.bad_request(
            "the namespace of the provided object does not match the namespace sent on the request"
        )
