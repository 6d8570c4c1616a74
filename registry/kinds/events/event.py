"""Event, in events.k8s.io: the same stored objects under stricter rules, which name fields as the core group does."""

from ...meta.errors import bad_request
from ...meta.field import Errors, Path, invalid, required
from ...meta.objects import Object
from ...meta.rules import immutable, present
from ...schema.go_structs import immutable_struct
from ..core.event import STORED_NAMES, EventStrategy
from ..core.event_store import EventStore

_RETIRED = ("firstTimestamp", "lastTimestamp", "count", "source")
# Each with its zero value. The real server checks the reason twice.
_FIXED = (
    *(
        (name, "")
        for name in ("reason", "message", "reason", "type", "action", "reportingComponent", "reportingInstance")
    ),
    *(("firstTimestamp", None), ("lastTimestamp", None), ("eventTime", None), ("count", 0)),
)
_FIXED_STRUCTS = {"involvedObject": "ObjectReference", "source": "EventSource", "related": "ObjectReference"}


class StrictEventStrategy(EventStrategy):
    reporter_path = Path("reportingController")

    def validate_create(self, obj: Object) -> Errors:
        yield from self.validate(obj)
        yield from self.validate_metadata(obj)
        yield from _validate_series(obj.get("series"))
        yield from present(obj["eventTime"], Path("eventTime"))
        if (kind := obj.get("type", "")) not in ("Normal", "Warning"):
            yield invalid(Path("type"), "", f"has invalid value: {kind}")
        yield from (invalid(Path(name), "", "needs to be unset") for name in _RETIRED if obj.get(name))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate(obj)
        yield from self.validate_metadata_update(obj, old)
        if obj.get("series") != old.get("series"):
            yield from _validate_series(obj.get("series"))
        for name, go_type in _FIXED_STRUCTS.items():
            yield from immutable_struct(f"core.v1.{go_type}", obj.get(name), old.get(name), Path(name))
        for name, zero in _FIXED:
            path = self.reporter_path if name == "reportingComponent" else Path(name)
            yield from immutable(obj.get(name, zero), old.get(name, zero), path)

    def field_label(self, label: str) -> str:
        first, dot, rest = label.partition(".")
        stored = STORED_NAMES.get(first, first) + dot + rest
        is_offered = first in ("regarding", "reportingController", "reason", "type") and stored in self.selectable
        if not is_offered and label not in ("metadata.name", "metadata.namespace"):
            raise bad_request(f"field label not supported: {label}")
        return stored


def _validate_series(series: Object | None) -> Errors:
    if series is not None:
        if series.get("count", 0) < 2:
            yield invalid(Path("series", "count"), "", "should be at least 2")
        if not series["lastObservedTime"]:
            yield required(Path("series", "lastObservedTime"))


STORE = EventStore
ENDPOINTS = {"": StrictEventStrategy}
