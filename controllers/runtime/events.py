"""Records Events as client-go does: repeats are counted, similar ones are combined, and floods are cut off."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ...registry.gocompat.times import format_time
from ...registry.meta.objects import Object
from ...registry.rest.client import Client
from .context import ControllerContext
from .event_queue import EventQueue

T = TypeVar("T")

_REMEMBERED = 4096
_BURST, _REFILL_SECONDS = 25, 300
_SIMILAR, _SIMILAR_SECONDS = 10, 600


class _Note(NamedTuple):
    about: Object  # an ObjectReference
    type: str
    reason: str
    message: str
    field_path: str
    host: str
    moment: float
    times: int = 1


@dataclass(slots=True)
class _Similar:
    messages: dict[str, None] = field(default_factory=dict)
    moment: float = 0.0


@dataclass(slots=True)
class _Subject:
    """What is remembered of one object's Events of one type."""

    tokens: float = _BURST
    moment: float = 0.0
    similar: dict[str, _Similar] = field(default_factory=dict)  # by reason

    def is_tenth_alike(self, note: _Note) -> bool:
        """From the tenth message with one reason, they all count as one Event."""
        similar = self.similar.get(note.reason)
        if similar is None or note.moment - similar.moment > _SIMILAR_SECONDS:
            similar = self.similar[note.reason] = _Similar()
        similar.messages[note.message], similar.moment = None, note.moment
        if len(similar.messages) < _SIMILAR:
            return False
        del similar.messages[next(iter(similar.messages))]
        return True

    def take_token(self, moment: float) -> bool:
        self.tokens, self.moment = min(_BURST, self.tokens + (moment - self.moment) / _REFILL_SECONDS), moment
        if self.tokens < 1:
            return False
        self.tokens -= 1
        return True


@dataclass(slots=True)
class _Series:
    name: str = ""
    count: int = 0
    first: float = 0.0


def reference_to(obj: Object) -> Object:
    meta, reference = obj["metadata"], {"kind": obj["kind"], "apiVersion": obj["apiVersion"]}
    for name in ("namespace", "name", "uid", "resourceVersion"):
        if name in meta:
            reference[name] = meta[name]
    return reference


class Recorder(EventQueue[_Note]):
    repeated = ("count", "lastTimestamp", "message")

    def __init__(self, context: ControllerContext, client: Client, component: str) -> None:
        super().__init__(context, client, component)
        self._subjects: OrderedDict[Hashable, _Subject] = OrderedDict()
        self._series: OrderedDict[Hashable, _Series] = OrderedDict()

    def normal(self, obj: Object, reason: str, message: str, *, field_path: str = "", host: str = "") -> None:
        """Call it within a sync."""
        self.add(_Note(reference_to(obj), "Normal", reason, message, field_path, host, self.context.clock.now()))

    def warning(self, obj: Object, reason: str, message: str, *, field_path: str = "", host: str = "") -> None:
        self.add(_Note(reference_to(obj), "Warning", reason, message, field_path, host, self.context.clock.now()))

    def repeat(self, obj: Object, event_type: str, reason: str, message: str, times: int) -> None:
        """As if it had been recorded this often."""
        self.add(_Note(reference_to(obj), event_type, reason, message, "", "", self.context.clock.now(), times))

    def forget(self) -> None:
        super().forget()
        self._subjects.clear()
        self._series.clear()

    def event_for(self, note: _Note) -> Object | None:
        topic = (note.about["uid"], note.type)
        subject = _recall(self._subjects, topic, _Subject)
        is_combined = subject.is_tenth_alike(note)
        wording = () if is_combined else (note.field_path, note.message)
        series = _recall(self._series, (*topic, note.reason, *wording), _Series)
        if not series.count:
            series.name, series.first = self.new_name(note.about, note.moment), note.moment
        series.count += note.times
        return self._event(note, series, is_combined) if subject.take_token(note.moment) else None

    def _event(self, note: _Note, series: _Series, is_combined: bool) -> Object:
        return {
            "metadata": {"name": series.name, "namespace": note.about.get("namespace", "default")},
            "involvedObject": note.about | {"fieldPath": note.field_path},
            "reason": note.reason,
            "message": f"(combined from similar events): {note.message}" if is_combined else note.message,
            "source": {"component": self.component, "host": note.host},
            "firstTimestamp": format_time(int(series.first)),
            "lastTimestamp": format_time(int(note.moment)),
            "count": series.count,
            "type": note.type,
            "reportingComponent": self.component,
            "reportingInstance": note.host,
        }


def _recall(memory: OrderedDict[Hashable, T], key: Hashable, make: Callable[[], T]) -> T:
    if (found := memory.get(key)) is not None:
        memory.move_to_end(key)
        return found
    found = memory[key] = make()
    if len(memory) > _REMEMBERED:
        memory.popitem(last=False)
    return found
