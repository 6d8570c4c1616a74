"""The scheduler's Events, which are of events.k8s.io. Repeats about one revision of a pod make a series."""

from dataclasses import dataclass
from typing import NamedTuple

from ...registry.gocompat.times import format_microtime
from ...registry.meta.objects import Object
from ...registry.rest.client import Client
from ...registry.rest.records import key_for
from ..runtime.context import ControllerContext
from ..runtime.event_queue import EventQueue
from ..runtime.events import reference_to

_RETRY_SECONDS = 300  # for a pod that no change has helped
_FINISH_SECONDS = 360  # a longer pause ends a series
_REFRESH_SECONDS = 1800  # between the writes of a series, once it has begun
_MAX_NOTE_BYTES, _ELLIPSIS = 1024, " ..."
_ACTIONS = {"Scheduled": "Binding", "Preempted": "Preempting"}


class _Note(NamedTuple):
    regarding: Object
    type: str
    reason: str
    text: str
    moment: float
    related: Object | None = None
    name: str = ""  # of the Event, if it may be written again
    series: Object | None = None


@dataclass(slots=True)
class _Failures:
    """Of one revision of a pod. The Event keeps the text of the first."""

    first: _Note
    last: float
    written_at: float
    count: int = 1
    written_count: int = 1
    skips: int = 0  # tries before the next, which are counted without being made


class SchedulerEvents(EventQueue[_Note]):
    resource = "events.events.k8s.io"
    repeated = ("series",)

    def __init__(self, context: ControllerContext, client: Client, component: str) -> None:
        super().__init__(context, client, component)
        self.failures: dict[str, _Failures] = {}  # by the pod's key

    def normal(self, pod: Object, reason: str, text: str, *, related: Object | None = None) -> None:
        """Call it within a sync, as all of these."""
        other = reference_to(related) if related else None
        self.add(_Note(reference_to(pod), "Normal", reason, text, self.context.clock.now(), other))

    def failed(self, pod: Object, text: str) -> None:
        key, regarding, now = key_for(pod), reference_to(pod), self.context.clock.now()
        failures = self.failures.get(key)
        if failures and failures.first.regarding == regarding and now - failures.last <= _FINISH_SECONDS:
            failures.count, failures.last = failures.count + 1, now
            if failures.written_count == 1 or now - failures.written_at >= _REFRESH_SECONDS:
                self._write_series(failures)
            return
        self.finish(key)
        note = _Note(regarding, "Warning", "FailedScheduling", text, now, name=self.new_name(regarding, now))
        self.failures[key] = _Failures(note, now, now)
        self.add(note)

    def next_try(self, key: str) -> float:
        """After `failed`. While the clock is advanced, the tries of a series are only counted, up to the last."""
        failures = self.failures[key]
        if failures.count > 1:
            failures.skips = max(int(self.context.advancing_to - failures.last) // _RETRY_SECONDS - 1, 0)
        return failures.last + _RETRY_SECONDS * (1 + failures.skips)

    def count_skipped(self, key: str) -> None:
        """Before the pod is looked at again, which a change may bring about early."""
        if failures := self.failures.get(key):
            skipped = min(failures.skips, int(self.context.clock.now() - failures.last) // _RETRY_SECONDS)
            failures.count += skipped
            failures.last += skipped * _RETRY_SECONDS
            failures.skips = 0

    def finish(self, key: str) -> None:
        if (failures := self.failures.pop(key, None)) and failures.count > failures.written_count:
            self._write_series(failures)

    def forget(self) -> None:
        super().forget()
        self.failures.clear()

    def _write_series(self, failures: _Failures) -> None:
        failures.written_count, failures.written_at = failures.count, failures.last
        series = {"count": failures.count, "lastObservedTime": format_microtime(failures.last)}
        self.add(failures.first._replace(series=series))

    def event_for(self, note: _Note) -> Object:
        name = note.name or self.new_name(note.regarding, note.moment)
        return {
            "metadata": {"name": name, "namespace": note.regarding["namespace"]},
            "eventTime": format_microtime(note.moment),
            "series": note.series,
            "reportingController": self.component,
            "reportingInstance": f"{self.component}-kubesim",
            "action": _ACTIONS.get(note.reason, "Scheduling"),
            "reason": note.reason,
            "regarding": note.regarding,
            "related": note.related,
            "note": _shortened(note.text),
            "type": note.type,
        }


def _shortened(text: str) -> str:
    if len(data := text.encode()) <= _MAX_NOTE_BYTES:
        return text
    return data[: _MAX_NOTE_BYTES - len(_ELLIPSIS)].decode(errors="ignore") + _ELLIPSIS
