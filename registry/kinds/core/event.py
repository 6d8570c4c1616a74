"""Event, in the core group. That is the form in which it is stored; events.k8s.io is a view of it."""

from typing import Any

from ...gocompat.text import byte_length
from ...meta import names
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object, dig
from ...meta.rules import formatted, present
from ...rest.printers import Column, since, wide
from ...rest.strategy import Strategy
from ...schema.scheme import Conversion
from .event_store import EventStore

_SUBJECT_FIELDS = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
_MAX_WORD_BYTES, _MAX_MESSAGE_BYTES = 128, 1024
_NEW_NAMES = {
    "involvedObject": "regarding",
    "message": "note",
    "reportingComponent": "reportingController",
    "source": "deprecatedSource",
    "firstTimestamp": "deprecatedFirstTimestamp",
    "lastTimestamp": "deprecatedLastTimestamp",
    "count": "deprecatedCount",
}
STORED_NAMES = {new: stored for stored, new in _NEW_NAMES.items()}


class EventsGroupView(Conversion):
    def to_stored(self, obj: Object) -> Object:
        return {STORED_NAMES.get(name, name): value for name, value in obj.items()}

    def from_stored(self, obj: Object) -> Object:
        return {_NEW_NAMES.get(name, name): value for name, value in obj.items()}


class EventStrategy(Strategy):
    """The core group checks little, not even the name, since old clients must be able to go on."""

    allow_create_on_update = True
    default_propagation = None
    selectable = (
        *(f"involvedObject.{name}" for name in _SUBJECT_FIELDS),
        *("reason", "reportingComponent", "source", "type"),
    )
    stored_version = "v1"
    conversions = {"events.k8s.io/v1": EventsGroupView()}
    reporter_path = Path("reportingComponent")
    columns = (
        *map(Column, ("Last Seen", "Type", "Reason", "Object")),
        *map(wide, ("Subobject", "Source")),
        Column("Message"),
        *map(wide, ("First Seen", "Count")),
        Column("Name", format="name", priority=1),
    )

    def validate_create(self, obj: Object) -> Errors:
        return self.validate(obj)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        return self.validate(obj)

    def validate(self, obj: Object) -> Errors:
        yield from _validate_namespace(obj)
        if obj["eventTime"]:
            yield from present(obj["reportingComponent"], self.reporter_path)
            yield from formatted(obj["reportingComponent"], self.reporter_path, names.qualified_name)
            for name in ("reportingInstance", "action", "reason"):
                yield from _validate_length(obj, name, _MAX_WORD_BYTES) if obj.get(name) else [required(Path(name))]
            yield from _validate_length(obj, "message", _MAX_MESSAGE_BYTES)
        yield from formatted(obj["metadata"].get("namespace", ""), Path("namespace"), names.dns_subdomain)

    def selectable_fields(self, obj: Object) -> dict[str, str]:
        subject = {f"involvedObject.{name}": value for name, value in obj["involvedObject"].items()}
        own = {name: obj.get(name, "") for name in ("reason", "reportingComponent", "type")}
        return subject | own | {"source": _component(obj)}

    def cells(self, obj: Object, now: float) -> list[Any]:
        subject, series = obj["involvedObject"], obj.get("series")
        first = obj["firstTimestamp"] or obj["eventTime"]
        last = series["lastObservedTime"] if series else obj["lastTimestamp"] or first
        instance = obj["source"].get("host") or obj["reportingInstance"]
        return [
            since(last, now),
            obj.get("type", ""),
            obj.get("reason", ""),
            subject.get("kind", "").lower() + (f"/{subject['name']}" if "name" in subject else ""),
            subject.get("fieldPath", ""),
            _component(obj) + (f", {instance}" if instance else ""),
            obj.get("message", "").strip(),
            since(first, now),
            series.get("count", 0) if series else obj.get("count", 1),
            obj["metadata"]["name"],
        ]


def _component(event: Object) -> str:
    return str(dig(event, "source", "component") or event["reportingComponent"])


def _validate_namespace(event: Object) -> Errors:
    """An event about something outside all namespaces goes in `default`."""
    own, subject = event["metadata"].get("namespace", ""), event["involvedObject"].get("namespace", "")
    if event["eventTime"]:
        fits = bool(subject) or own in ("default", "kube-system")
    else:
        fits = own == subject or (own, subject) == ("default", "")
    if not fits:
        yield invalid(Path("involvedObject", "namespace"), subject, "does not match event.namespace")


def _validate_length(event: Object, name: str, limit: int) -> Errors:
    if byte_length(event.get(name, "")) > limit:
        yield invalid(Path(name), "", f"can have at most {limit} characters")


STORE = EventStore
ENDPOINTS = {"": EventStrategy}
