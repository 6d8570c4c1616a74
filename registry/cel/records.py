"""JSON data as the values that its schema says it holds."""

import base64
import re
from typing import Any

from ..gocompat.times import parse_exact_duration
from ..meta.objects import Object
from ..schema.structural.structure import EMBEDDED, LIST_KEYS, LIST_TYPE
from .errors import EvalError
from .escaping import escape, unescape
from .schemas import values_of, with_identity
from .values import SECOND, Duration, Lazy, Timestamp, Unordered

_HOUR = 3600 * SECOND
# A schema's durations may be written as prose, such as `3 days`: each unit's abbreviations, and how its name starts.
_UNITS = {
    "ns|nano.*": 1,
    "us|µs|micro.*": 10**3,
    "ms|milli.*": 10**6,
    "s|sec.*": SECOND,
    "m|min.*": 60 * SECOND,
    "h|hr|hour.*": _HOUR,
    "d|day.*": 24 * _HOUR,
    "w|wk|week.*": 168 * _HOUR,
}


class Record(Lazy):
    """An object. A field that is null counts as absent."""

    __slots__ = ("_data", "_properties")

    def __init__(self, data: Object, properties: Object) -> None:
        self._data = data
        self._properties = properties

    def __missing__(self, escaped: str) -> Any:
        name = unescape(escaped)
        if (data := self._data.get(name)) is None:
            raise KeyError(escaped)
        value = self[escaped] = adapt(data, self._properties[name])
        return value

    def has(self, name: str) -> bool:
        if "__" in name:
            name = unescape(name)
        return self._data.get(name) is not None and name in self._properties

    def whole(self) -> Object:
        """With the fields that the schema does not list: rules cannot read them, but they count in a comparison."""
        known = self._properties
        return {
            escape(name) or name: adapt(data, known[name]) if name in known else data
            for name, data in self._data.items()
        }


def adapt(data: Any, schema: Object) -> Any:
    if type(data) is str:
        return _formatted(data, schema["format"]) if "format" in schema else data
    if type(data) is dict:
        if (values := values_of(schema)) is not None:
            return {key: adapt(value, values) for key, value in data.items()}
        return Record(data, (with_identity(schema) if schema.get(EMBEDDED) else schema).get("properties") or {})
    if type(data) is list:
        items = [adapt(item, schema["items"]) for item in data] if "items" in schema else data
        if schema.get(LIST_TYPE) in ("set", "map"):
            return Unordered(items, tuple(schema.get(LIST_KEYS) or ()))
        return items
    return float(data) if type(data) is int and schema.get("type") == "number" else data


def _formatted(text: str, form: str) -> Any:
    try:
        if form in ("date", "date-time"):
            return Timestamp.parse(f"{text}T00:00:00Z" if form == "date" else text)
        if form == "duration":
            return Duration(_nanoseconds(text))
        if form == "byte" and (odd := re.search("[+/]", text)):  # the real server takes only the URL alphabet here
            raise ValueError(f"illegal base64 data at input byte {odd.start()}")
        return base64.b64decode(text, "-_", validate=True) if form == "byte" else text
    except ValueError as error:
        subject = "duration" if form == "duration" else f"{form} formatted string"
        raise EvalError(f"Invalid {subject} {text}: {error}") from None


def _nanoseconds(text: str) -> int:
    try:
        return parse_exact_duration(text)
    except ValueError:
        terms = re.findall(r"([0-9]{1,18})\s*+([a-zµ]++)", text.lower())
        spans = [
            int(count) * span for count, unit in terms for names, span in _UNITS.items() if re.fullmatch(names, unit)
        ]
        if not spans:
            raise ValueError(f"unable to parse {text} as duration") from None
        return sum(spans)
