"""`Object{...}` and `JSONPatch{...}`, with which a mutating policy says what to change."""

import base64
import math
from collections.abc import Iterator
from typing import Any

from ..gocompat.text import quote
from .errors import EvalError
from .library.conversions import to_string
from .meter import Meter
from .types import DYN, STRING, Type
from .values import Duration, Timestamp, Uint, kind_of, plain_map, size_of

OBJECT = Type("Object")
JSON_PATCH = Type("JSONPatch", fields={"op": STRING, "path": STRING, "from": STRING, "value": DYN})


class Message(dict[str, Any]):
    __slots__ = ("kind",)

    def __init__(self, kind: str, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.kind = kind


def message_type(name: str) -> Type | None:
    """`Object`, and any name below it such as `Object.spec`, can have any field."""
    if name == JSON_PATCH.name:
        return JSON_PATCH
    return Type(name) if is_object(name) else None


def is_object(kind: str) -> bool:
    return kind.partition(".")[0] == OBJECT.name


def misnamed_parts(value: Any, name: str) -> Iterator[str]:
    """Each object must be named for the fields that lead to it."""
    if isinstance(value, Message):
        if value.kind != name:
            expected = f"expected {quote(name)}, which matches field name path from root Object type"
            yield f"unexpected type name {quote(value.kind)}, {expected}"
        for field, part in value.items():
            yield from misnamed_parts(part, f"{name}.{field}")
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from misnamed_parts(part, name)


def to_json(meter: Meter, value: Any) -> Any:
    """Raises EvalError or Cancelled. It is metered, since a value can hold one part any number of times."""
    meter.allot(64 + size_of(value))
    if isinstance(value, list):
        return [to_json(meter, item) for item in value]
    if not isinstance(value, dict):
        return _scalar(value)
    if odd := [key for key in value if type(key) is not str]:
        raise EvalError(f"map key {odd[0]} is of type {kind_of(odd[0])}, not string")
    return {key: to_json(meter, part) for key, part in plain_map(value).items()}


def _scalar(value: Any) -> Any:
    if value is None or type(value) in (str, bool, int):
        return value
    if type(value) is float and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if type(value) is Uint:
        return int(value)
    if type(value) is bytes:
        return base64.b64encode(value).decode()
    if type(value) in (Timestamp, Duration):
        return to_string(value)
    raise EvalError(f"type conversion error from '{kind_of(value)}' to JSON")
