"""Deletion: at once, after a grace period, or when the last finalizer has gone."""

from dataclasses import replace

from ...storage.errors import Outdated
from ...storage.record import Record
from ..gocompat.times import format_time, parse_time
from ..meta import errors
from ..meta.errors import ApiError
from ..meta.metadata import FOREGROUND, ORPHAN
from ..meta.objects import Object, Qualified, clone
from .commit import Committer
from .listing import ListOptions, Page
from .request import Reply, Request, success

_POLICY_FINALIZERS = {"Orphan": ORPHAN, "Foreground": FOREGROUND}
_PRECONDITIONS = (("uid", "UID", "deleted and then recreated"), ("resourceVersion", "ResourceVersion", "modified"))
_LAST_SECOND = 253402300799  # of the year 9999, where timestamps end


async def delete(store: Committer, request: Request, *, admit: bool = True) -> Reply:
    while True:
        try:
            return await _attempt(store, request, store.record(request), admit)
        except Outdated:
            continue


async def _attempt(store: Committer, request: Request, record: Record, admit: bool) -> Reply:
    old = await store.read(record)
    check_preconditions(request.options, old, Qualified(store.hub.rpartition("/")[0], store.resource.kind))
    obj = clone(old)
    meta, now = obj["metadata"], store.clock.now()
    requested = request.options.get("gracePeriodSeconds")
    requested = 1 if requested is not None and requested < 0 else requested
    running = meta.get("deletionGracePeriodSeconds") if "deletionTimestamp" in meta else None
    if running and (requested is None or requested >= running):
        return _answer(store, request, old, gone=False)
    if admit:
        await store.admission.admit_delete(request, old)

    grace = None
    if running and requested is not None:
        grace = _shorten_grace(meta, running, requested, now)
    elif "deletionTimestamp" not in meta and (grace := store.strategy.grace_period(obj, requested)) is not None:
        _mark(meta, now + grace, grace)
    _set_policy_finalizers(meta, request.options, store.strategy.default_propagation)
    if grace is None and meta.get("finalizers"):
        _mark(meta, min(now, parse_time(meta["deletionTimestamp"])) if "deletionTimestamp" in meta else now, 0)

    if grace or meta.get("finalizers"):
        return _accepted(request, await store.commit(request, obj, record))
    if grace is not None:
        # Watchers first see the pod marked with a grace period of 0, and then see it go.
        marked = await store.commit(request, obj, record)
        if marked.record is None:
            return marked
        record, old = marked.record, await store.read(marked.record)
    try:
        await store.remove(request, record)
    except Outdated:
        # A kubelet that saw the mark may have been quicker to remove the pod, which this request has still deleted.
        if grace is None or store.find(request):
            raise
    if not request.dry_run:
        old["metadata"]["resourceVersion"] = str(store.log.revision)
    return _answer(store, request, old, gone=True)


def check_preconditions(options: Object, obj: Object, kind: Qualified) -> None:
    wanted, meta = options.get("preconditions") or {}, obj["metadata"]
    for field, label, fate in _PRECONDITIONS:
        if wanted.get(field) is not None and wanted[field] != meta[field]:
            why = f"the {label} in the precondition ({wanted[field]}) does not match the {label} in record"
            raise errors.conflict(kind, meta["name"], f"{why} ({meta[field]}). The object might have been {fate}")


def _mark(meta: Object, moment: float, grace: int) -> None:
    if "deletionTimestamp" not in meta and meta.get("generation", 0) > 0:
        meta["generation"] += 1
    meta["deletionTimestamp"] = format_time(int(min(moment, _LAST_SECOND)))
    meta["deletionGracePeriodSeconds"] = grace


def _shorten_grace(meta: Object, running: int, requested: int, now: float) -> int:
    moment = parse_time(meta["deletionTimestamp"]) - running + requested
    grace = requested if moment >= now else min(requested, 1)
    _mark(meta, max(moment, now), grace)
    return grace


def _set_policy_finalizers(meta: Object, options: Object, default: str | None) -> None:
    """The garbage collector learns the propagation policy from a finalizer."""
    present = meta.get("finalizers") or []
    if default is None:
        policy = None
    elif options.get("orphanDependents") is not None:
        policy = "Orphan" if options["orphanDependents"] else None
    else:
        earlier = (name for name, finalizer in _POLICY_FINALIZERS.items() if finalizer in present)
        policy = options.get("propagationPolicy") or next(earlier, default)
    wanted = [finalizer for finalizer in present if finalizer not in (ORPHAN, FOREGROUND)]
    if policy in _POLICY_FINALIZERS:
        wanted.append(_POLICY_FINALIZERS[policy])
    if set(wanted) != set(present):
        meta["finalizers"] = wanted


def _accepted(request: Request, reply: Reply) -> Reply:
    if request.options.get("orphanDependents") is False:
        reply.code = 202
    return reply


def _answer(store: Committer, request: Request, obj: Object, *, gone: bool) -> Reply:
    meta = obj["metadata"]
    if store.strategy.returns_deleted_object:
        reply = Reply(obj=obj)
    else:
        reply = success(errors.details_of(store.resource.qualified, meta["name"], uid=meta["uid"]))
    return reply if gone else _accepted(request, reply)


def is_finalized(obj: Object, old: Object) -> bool:
    """Whether this update lets go of an object that only its finalizers were holding."""
    before = old["metadata"]
    waiting = obj["metadata"].get("finalizers") or before.get("deletionGracePeriodSeconds")
    return "deletionTimestamp" in before and not waiting


async def delete_collection(store: Committer, request: Request, options: ListOptions) -> Page:
    page = await store.list(request, options)
    for record in page.records:
        namespace, _, name = record.key.rpartition("/")
        try:
            await store.delete(replace(request, namespace=namespace, name=name, collective=True))
        except ApiError as error:
            if error.code != 404:
                raise
    return page
