"""Records Events as client-go does: repeats are counted, similar ones are combined, and floods are cut off."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ...registry.gocompat.times import format_time
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.rest.client import Client
from .context import ControllerContext

T = TypeVar("T")

_REMEMBERED = 4096
_BURST, _REFILL_SECONDS = 25, 300
_SIMILAR, _SIMILAR_SECONDS = 10, 600
_BACKLOG = 100_000
_BATCH = 32
_WRITES_BETWEEN_BATCHES = 256


class _Note(NamedTuple):
    about: Object  # an ObjectReference
    type: str
    reason: str
    message: str
    host: str
    moment: float


@dataclass(slots=True)
class _Budget:
    tokens: float = _BURST
    moment: float = 0.0


@dataclass(slots=True)
class _Similar:
    messages: dict[str, None] = field(default_factory=dict)
    moment: float = 0.0


@dataclass(slots=True)
class _Series:
    name: str = ""
    count: int = 0
    first: float = 0.0


def reference_to(obj: Object) -> Object:
    meta = obj["metadata"]
    identity = {name: meta[name] for name in ("namespace", "name", "uid", "resourceVersion") if name in meta}
    return {"kind": obj["kind"], "apiVersion": obj["apiVersion"], **identity}


class Recorder:
    """Events are written a little later and give way to other work. One that is refused is dropped."""

    def __init__(self, context: ControllerContext, client: Client, component: str) -> None:
        self._context = context
        self._client = client
        self._component = component
        self._pending: deque[Object] = deque()
        self._writing = False
        self._last_stamp = 0
        self._budgets: OrderedDict[Hashable, _Budget] = OrderedDict()
        self._similar: OrderedDict[Hashable, _Similar] = OrderedDict()
        self._series: OrderedDict[Hashable, _Series] = OrderedDict()

    def normal(self, obj: Object, reason: str, message: str, *, field_path: str = "", host: str = "") -> None:
        """Call it within a sync."""
        self._record(obj, "Normal", reason, message, field_path, host)

    def warning(self, obj: Object, reason: str, message: str, *, field_path: str = "", host: str = "") -> None:
        self._record(obj, "Warning", reason, message, field_path, host)

    def forget(self) -> None:
        for memory in (self._pending, self._budgets, self._similar, self._series):
            memory.clear()

    def _record(self, obj: Object, kind: str, reason: str, message: str, field_path: str, host: str) -> None:
        about = reference_to(obj) | {"fieldPath": field_path}
        note = _Note(about, kind, reason, message, host, self._context.clock.now())
        identity, note = self._combine(note)
        series = _recall(self._series, identity, _Series)
        if not series.count:
            self._last_stamp = max(self._last_stamp + 1, int(note.moment * 1e9))
            series.name, series.first = f"{about['name'][:236].rstrip('.-')}.{self._last_stamp:x}", note.moment
        series.count += 1
        if self._within_budget(note) and len(self._pending) < _BACKLOG:
            self._pending.append(self._event(note, series))
            if not self._writing:
                self._writing = True
                self._write_later()

    def _combine(self, note: _Note) -> tuple[Hashable, _Note]:
        """From the tenth message with one reason, they all count as one Event."""
        topic = (note.about["uid"], note.type, note.reason)
        similar = _recall(self._similar, topic, _Similar)
        if note.moment - similar.moment > _SIMILAR_SECONDS:
            similar.messages.clear()
        similar.messages[note.message], similar.moment = None, note.moment
        if len(similar.messages) < _SIMILAR:
            return (topic, note.about["fieldPath"], note.message), note
        del similar.messages[next(iter(similar.messages))]
        return topic, note._replace(message=f"(combined from similar events): {note.message}")

    def _within_budget(self, note: _Note) -> bool:
        budget = _recall(self._budgets, (note.about["uid"], note.type), _Budget)
        budget.tokens = min(_BURST, budget.tokens + (note.moment - budget.moment) / _REFILL_SECONDS)
        budget.moment = note.moment
        if budget.tokens < 1:
            return False
        budget.tokens -= 1
        return True

    def _event(self, note: _Note, series: _Series) -> Object:
        return {
            "metadata": {"name": series.name, "namespace": note.about.get("namespace", "default")},
            "involvedObject": note.about,
            "reason": note.reason,
            "message": note.message,
            "source": {"component": self._component, "host": note.host},
            "firstTimestamp": format_time(series.first),
            "lastTimestamp": format_time(note.moment),
            "count": series.count,
            "type": note.type,
            "reportingComponent": self._component,
            "reportingInstance": note.host,
        }

    def _write_later(self) -> None:
        self._context.defer(_WRITES_BETWEEN_BATCHES, lambda: self._context.start_worker(self._write_batch()))

    async def _write_batch(self) -> None:
        batch = [self._pending.popleft() for _ in range(min(_BATCH, len(self._pending)))]
        try:
            await asyncio.gather(*map(self._write, {event["metadata"]["name"]: event for event in batch}.values()))
        finally:
            self._writing = bool(self._pending)
            if self._writing:
                self._write_later()

    async def _write(self, event: Object) -> None:
        await self._context.take_turn()
        namespace, name = event["metadata"]["namespace"], event["metadata"]["name"]
        with suppress(ApiError):
            if self._context.log.get("events", f"{namespace}/{name}"):
                repeat = {key: event[key] for key in ("count", "lastTimestamp", "message")}
                await self._client.patch("events", namespace, name, repeat)
            else:
                await self._client.create("events", event)


def _recall(memory: OrderedDict[Hashable, T], key: Hashable, make: Callable[[], T]) -> T:
    if key in memory:
        memory.move_to_end(key)
    else:
        memory[key] = make()
        if len(memory) > _REMEMBERED:
            memory.popitem(last=False)
    return memory[key]
