"""Turns a capture into the document that the page shows: lanes, objects, steps and findings, masked."""

from collections.abc import Iterator
from typing import Any

import orjson

from ...registry.meta.objects import Object
from ...storage.record import Record
from ..control.request_log import LoggedRequest
from . import delta
from .capture import Capture
from .findings import Act, findings
from .journal import Call, Entry, Jump, Refusal, Write
from .lanes import TEST, Lane, client_lane, controller_lane, likely_manager, readable, writer_lane
from .masking import SENSITIVE, Mask, Unmasked
from .recall import WRITING_VERBS, subject_of

_SHOWN_FIELDS = 6


def tell(capture: Capture, title: str = "", *, show_secrets: bool = False, failed: bool | None = None) -> Object:
    mask = Unmasked() if show_secrets else _mask_for(capture)
    story = _Story(capture, mask)
    steps = story.steps()
    return {
        "title": mask.scrub(readable(title)),
        "failed": failed,
        "version": capture.version,
        "isRecorded": capture.is_recorded,
        "isMasked": not show_secrets,
        "gaps": capture.gaps,
        "objects": story.objects,
        "steps": steps,
        "lanes": [mask.scrub(lane._asdict()) | {"kind": lane.kind} for lane in story.lanes],
        "findings": [found | {"text": mask.scrub(found["text"])} for found in findings(story.acts)],
        "logs": {uid: [mask.scrub(log._asdict()) for log in logs] for uid, logs in capture.logs.items() if logs},
    }


def _mask_for(capture: Capture) -> Mask:
    mask = Mask(capture.tokens)
    for resource, content in _sensitive_contents(capture):
        mask.conceal(resource, content)
    mask.seek(key for _, key in capture.start)
    return mask


def _sensitive_contents(capture: Capture) -> Iterator[tuple[str, Any]]:
    records = [*capture.start.values(), *(entry.change.after for entry in capture.entries if isinstance(entry, Write))]
    for record in records:
        if record and record.resource in SENSITIVE:
            yield record.resource, orjson.loads(record.data)
    for entry in capture.entries:
        if isinstance(entry, LoggedRequest) and (resource := subject_of(entry)[0]) in SENSITIVE:
            yield resource, _body_of(entry)


def _body_of(request: LoggedRequest) -> Any:
    body = request.body
    try:
        return orjson.loads(orjson.dumps(body))
    except TypeError:  # nobody can say which part of an unreadable body is secret
        return None


class _Story:
    def __init__(self, capture: Capture, mask: Unmasked) -> None:
        self.lanes: dict[Lane, int] = {}
        self.acts: list[Act] = []
        self._capture, self._mask = capture, mask
        self._numbers = {subject: number for number, subject in enumerate(capture.start)}
        self._states = {subject: self._read(record) for subject, record in capture.start.items()}
        self.objects = [
            {"resource": resource, "key": key, "state": mask.scrub(state)}
            for (resource, key), state in self._states.items()
        ]

    def steps(self) -> list[Object]:
        """A request that has changed something is shown with that change, and not as a step of its own."""
        entries = self._capture.entries
        causes = {id(entry.cause) for entry in entries if isinstance(entry, Write)}
        return [
            {"id": number, **self._step(entry, number)}
            for number, entry in enumerate(entries, self._capture.first_number + 1)
            if not (isinstance(entry, LoggedRequest) and id(entry) in causes)
        ]

    def _step(self, entry: Entry, number: int) -> Object:
        match entry:
            case Write():
                return self._write(entry, number)
            case LoggedRequest():
                return self._request(entry, client_lane(entry), number)
            case Refusal():
                return self._request(entry.request, controller_lane(entry.request.user), number)
            case Call():
                return self._call(entry)
            case Jump():
                return {"type": "jump", **entry._asdict()}

    def _write(self, write: Write, number: int) -> Object:
        subject = write.change.resource, write.change.key
        old, new = self._states[subject], self._read(write.change.after)
        self._states[subject] = new
        changes = list(delta.edits(old, new)) if old and new else []
        fields = delta.changed_fields(changes, old or {})
        manager = write.manager if write.time is not None else likely_manager(old, new, changes)
        request = write.cause if isinstance(write.cause, LoggedRequest) else None
        lane, time = writer_lane(write, manager), write.time or (request.time if request else None)
        outcome = "" if old and new else "deletes it and creates it again"
        self.acts.append(Act(number, time, lane, manager, subject, fields, outcome))
        details = {
            "time": time,
            "manager": self._mask.scrub(manager),
            "subresource": write.subresource,
            "fields": self._mask.scrub([*fields][:_SHOWN_FIELDS]),
            "admission": list(self._mutations(write)),
            "request": request and self._described(request),
        }
        step = {"type": "write", "lane": self._lane(lane), "object": self._numbers[subject]}
        step |= {"edits": [*map(self._edit, changes)]} if old and new else {"state": self._mask.scrub(new)}
        return step | {"revision": write.change.revision} | {name: value for name, value in details.items() if value}

    def _edit(self, edit: delta.Edit) -> list[Any]:
        return [edit.path] if edit.value is delta.REMOVED else [edit.path, self._mask.scrub(edit.value)]

    def _mutations(self, write: Write) -> Iterator[Object]:
        for plugin, *states in write.mutations:
            concealed = (self._mask.conceal(write.change.resource, orjson.loads(state)) for state in states)
            before, after = map(self._mask.scrub, delta.only_differences(*concealed))
            if before or after:
                yield {"plugin": plugin, "before": before, "after": after}

    def _request(self, request: LoggedRequest, lane: Lane, number: int) -> Object:
        subject = subject_of(request)
        if request.verb in WRITING_VERBS and request.name and request.status and not request.fault:
            outcome = (
                f"is refused with {request.status}" if request.status >= 400 else "sends a write that does nothing"
            )
            if request.status >= 400 or request.verb != "create":  # a token or a review is made, but not stored
                self.acts.append(Act(number, request.time, lane, "", subject, {}, outcome))
        step = {"type": "request", "lane": self._lane(lane), "time": request.time, "request": self._described(request)}
        return step | ({"object": self._numbers[subject]} if subject in self._numbers else {})

    def _described(self, request: LoggedRequest) -> Object:
        shown = {name: readable(value) for name, value in request.describe().items() if value and type(value) is str}
        if (body := _body_of(request)) is not None:
            shown["body"] = self._mask.conceal(subject_of(request)[0], body)
        return {**self._mask.scrub(shown), "status": request.status}

    def _call(self, call: Call) -> Object:
        may_quote_a_secret = isinstance(self._mask, Mask) and "secret" in f"{call.text} {call.message}".lower()
        texts = {"text": call.text, "place": call.place, "failure": call.failure}
        texts["message"] = "" if may_quote_a_secret else call.message
        shown = {name: self._mask.scrub(readable(text)) for name, text in texts.items() if text}
        return {"type": "call", "lane": self._lane(TEST), "time": call.time, **shown}

    def _lane(self, lane: Lane) -> int:
        return self.lanes.setdefault(lane, len(self.lanes))

    def _read(self, record: Record | None) -> Object | None:
        return self._mask.conceal(record.resource, orjson.loads(record.data)) if record else None
