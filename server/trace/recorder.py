"""Follows a cluster, and notes what the log and the request log do not keep: when, by whom, and through what."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import TypeVar

import orjson

from ...registry.admission.chain import Step
from ...registry.admission.plugin import Attributes
from ...registry.assembly import Registry
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.meta.users import ADMIN
from ...registry.rest.request import Request
from ...storage.log import ALL_RESOURCES
from ...storage.record import Change
from ..control.request_log import LoggedRequest, shorten
from .journal import Call, Entry, Journal, Jump, Mutation, Refusal, Write
from .logs import KEPT_PODS, logs_of

T = TypeVar("T")

_SHORTEST_JUMP = 0.5
_cause: ContextVar[LoggedRequest | Call | None] = ContextVar("cause", default=None)
_admitted: ContextVar[tuple[Request, list[Mutation]]] = ContextVar("admitted")


class Recorder:
    def __init__(self, registry: Registry, journal: Journal) -> None:
        self.journal = journal
        self._clock = registry.clock
        self._offset = registry.clock.offset
        self._pod_logs = registry.pod_logs
        journal.is_recorded = True
        registry.log.listen(ALL_RESOURCES, self._note_change)
        registry.backend.write_observers.append(self._note_writer)
        registry.admission.run_observed = self._admit
        registry.pod_logs.before_forgetting.append(self._keep_logs)

    def note_request(self, request: LoggedRequest) -> None:
        """From the task that serves it."""
        self._add(request)
        _cause.set(request)

    async def run_call(self, text: str, place: str, work: Callable[[], Awaitable[T]]) -> T:
        __tracebackhide__ = True
        call = Call(self._clock.now(), text, place)
        self._add(call)
        token = _cause.set(call)
        try:
            return await work()
        except Exception as error:
            call.failure = (error.reason if isinstance(error, ApiError) else "") or type(error).__name__
            call.message = shorten(str(error))
            raise
        finally:
            _cause.reset(token)
            self.up_to_date()

    def up_to_date(self) -> Journal:
        """A jump of the clock is noticed by whatever comes after it."""
        if (seconds := self._clock.offset - self._offset) >= _SHORTEST_JUMP:
            self._offset = self._clock.offset
            self.journal.add(Jump(self._clock.now(), seconds))
        return self.journal

    def _add(self, entry: Entry) -> None:
        self.up_to_date().add(entry)

    def _note_change(self, change: Change) -> None:
        if change.before or change.after:
            self._add(Write(change, self._clock.now()))

    def _note_writer(self, request: Request, change: Change) -> None:
        if write := self.journal.writes.get(change.revision):
            write.cause, write.user = _cause_of(request), request.user.name
            write.manager, write.subresource = request.manager, request.endpoint.subresource
            if mutations := _mutations_of(request):
                self.journal.add_mutations(write, mutations)

    async def _admit(self, steps: list[Step], attributes: Attributes, mutating: bool) -> None:
        try:
            if mutating and attributes.obj:
                await _note_mutations(steps, attributes)
            else:
                for step in steps:
                    await step(attributes)
        except ApiError as error:
            if _cause_of(attributes.request) is None:  # a client's or a test's refusal is noted where it is answered
                self._note_refusal(attributes, error)
            raise

    def _note_refusal(self, attributes: Attributes, error: ApiError) -> None:
        request, resource = attributes.request, attributes.request.endpoint.resource
        what = (resource.group, resource.plural, attributes.subresource, request.namespace, attributes.name)
        refused = LoggedRequest(self._clock.now(), request.user.name, attributes.operation.lower(), *what)
        refused.status = error.code
        refused.message = error.reason if resource.storage == "secrets" else shorten(error.message)
        self._add(Refusal(refused))

    def _keep_logs(self, uid: str) -> None:
        kept = self.journal.logs
        if logs := logs_of(self._pod_logs, uid):
            kept[uid] = logs
        if len(kept) > KEPT_PODS:
            del kept[next(iter(kept))]
            self.journal.gaps.add(f"only the last {KEPT_PODS:,} deleted pods have their logs")


def _cause_of(request: Request) -> LoggedRequest | Call | None:
    """A task inherits the cause of the write that woke it, so the cause counts only if the user is the same."""
    cause = _cause.get()
    user = cause.user if isinstance(cause, LoggedRequest) else ADMIN.name
    return cause if user == request.user.name else None


async def _note_mutations(steps: list[Step], attributes: Attributes) -> None:
    request = attributes.request
    mutations = _mutations_of(request) if attributes.second_pass else []  # a write that lost a race begins anew
    before = _encoded(attributes.new)
    for step in steps:
        await step(attributes)
        if (after := _encoded(attributes.new)) != before:
            plugin = type(getattr(step, "__self__", step)).__name__
            mutations.append(Mutation(plugin, before, after))
            before = after
    _admitted.set((request, mutations))


def _mutations_of(request: Request) -> list[Mutation]:
    """A write is admitted and committed by one task."""
    admitted, mutations = _admitted.get((None, []))
    return mutations if admitted is request else []


def _encoded(obj: Object) -> bytes:
    """Plugins change an object in place, and this is the cheapest way to both keep and compare it."""
    try:
        return orjson.dumps({**obj, "metadata": {**obj.get("metadata", {}), "managedFields": None}})
    except TypeError:  # it will not be stored either
        return b"{}"
