"""Protobuf request bodies, read into the JSON shape of their kind. Replies are always JSON, so nothing is written."""

import base64
import math
import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from ..gocompat.times import format_exact_microtime, format_time
from ..meta.objects import Object
from . import table, unions
from .errors import DecodeError
from .json_text import MAX_DEPTH, parse_json, too_deep
from .node import Node

MAGIC = b"k8s\0"
DELETE_OPTIONS = "io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions"

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_WIRE_TYPES = {"bool": _VARINT, "int32": _VARINT, "int64": _VARINT, "float": _FIXED64}
_YEARS_0_TO_9999 = range(-62167219200, 253402300800)

# A message's fields by number: a JSON name and its type, or else the fields of an embedded struct.
_Layout = dict[int, "tuple[str, Node] | _Layout"]


class Envelope(NamedTuple):
    api_version: str
    kind: str
    message: bytes


def open_envelope(data: bytes) -> Envelope:
    if not data:
        raise DecodeError("empty data")
    if not data.startswith(MAGIC):
        raise DecodeError("provided data does not appear to be a protobuf message, expected prefix [107 56 115 0]")
    if data == MAGIC:
        raise DecodeError("empty body")
    names, message = _parts(data[len(MAGIC) :], b"", b"")
    api_version, kind = map(_text, _parts(names, b"", b""))
    return Envelope(api_version, kind, message)


def parse_message(node: Node, message: bytes) -> Object:
    obj = _struct(_layout(node), message, {}, 0)
    if len(message) > MAX_DEPTH and too_deep(obj):
        raise DecodeError("proto: exceeded max depth")
    return obj


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise DecodeError("proto: integer overflow" if position + 10 <= len(data) else "unexpected EOF")


def wire_fields(data: bytes) -> Iterator[tuple[int, int, Any]]:
    """Each field's number, wire type and content."""
    position, end = 0, len(data)
    while position < end:
        tag, position = (data[position], position + 1) if data[position] < 0x80 else _varint(data, position)
        wire_type = tag & 7
        if tag < 8 or wire_type not in (_VARINT, _BYTES, _FIXED64, _FIXED32):
            raise DecodeError(f"proto: illegal wireType {wire_type}" if tag >= 8 else "proto: illegal tag 0")
        if wire_type in (_FIXED64, _FIXED32):
            number = 8 if wire_type == _FIXED64 else 4
        elif position < end and data[position] < 0x80:
            number, position = data[position], position + 1
        else:
            number, position = _varint(data, position)
        if wire_type == _VARINT:
            yield tag >> 3, wire_type, number
        elif (position := position + number) > end:
            raise DecodeError("unexpected EOF")
        else:
            yield tag >> 3, wire_type, data[position - number : position]


def _parts(data: bytes, *defaults: Any) -> list[Any]:
    """Fields 1, 2 and so on of a small message. Each default says whether a number or bytes are expected."""
    parts = list(defaults)
    for number, wire_type, content in wire_fields(data):
        if number <= len(parts):
            _expect(_VARINT if isinstance(defaults[number - 1], int) else _BYTES, wire_type, str(number))
            parts[number - 1] = content
    return parts


def _expect(expected: int, wire_type: int, name: str) -> None:
    if wire_type != expected:
        raise DecodeError(f"proto: wrong wireType = {wire_type} for field {name[:1].upper()}{name[1:]}")


@cache
def _layout(node: Node) -> _Layout:
    layout: Any = {}
    for name, field in node.fields.items():
        if field.numbers:
            level = layout
            for number in field.numbers[:-1]:
                level = level.setdefault(number, {})
            level[field.numbers[-1]] = name, field.node
    return dict(layout)


def _struct(layout: _Layout, data: bytes, result: Object, depth: int) -> Object:
    if depth > MAX_DEPTH:
        raise DecodeError("proto: exceeded max depth")
    for number, wire_type, content in wire_fields(data):
        entry = layout.get(number)
        if isinstance(entry, dict):
            _expect(_BYTES, wire_type, str(number))
            _struct(entry, content, result, depth)
        elif entry:
            _add_field(result, *entry, wire_type, content, depth + 1)
    return result


def _add_field(result: Object, name: str, node: Node, wire_type: int, content: Any, depth: int) -> None:
    # A list of strings with a name of its own is one message. Any other list is a field that repeats.
    item = node.item if node.kind == "list" else None
    if item and node.name and item.kind == "string":
        item = None
    expected = _WIRE_TYPES.get((item or node).kind, _BYTES)
    if item and expected == _VARINT and wire_type == _BYTES:
        result.setdefault(name, []).extend(_value(item, number, depth) for number in unpacked(content))
        return
    _expect(expected, wire_type, name)
    if item:
        result.setdefault(name, []).append(_value(item, content, depth + 1))
    elif node.kind == "map" and node.item:
        key, value = _parts(content, b"", 0 if node.item.kind in _WIRE_TYPES else b"")
        result.setdefault(name, {})[_text(key)] = _value(node.item, value, depth + 1)
    elif node.kind == "struct":
        _struct(_layout(node), content, result.setdefault(name, {}), depth)
    else:
        result[name] = _value(node, content, depth)


def unpacked(data: bytes) -> Iterator[int]:
    position = 0
    while position < len(data):
        number, position = _varint(data, position)
        yield number


def _value(node: Node, content: Any, depth: int) -> Any:
    if node.kind == "struct":
        return _struct(_layout(node), content, {}, depth)
    if node.name in unions.UNIONS:
        return _union(node.name, content, depth + 1)
    return _SCALARS[node.kind](content)


def _union(name: str, data: bytes, depth: int) -> Any:
    schema = table.named(unions.SCHEMA)
    other = unions.alternative(name)
    members = [("other", other), ("schema", schema)]
    found = _struct(dict(enumerate(members if name == unions.OR_BOOL else members[::-1], 1)), data, {}, depth)
    if name == unions.OR_BOOL:
        return found.get("schema", found.get("other", False))
    return found.get("other", found.get("schema"))


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _signed(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def _float(data: bytes) -> float:
    (number,) = struct.unpack("<d", data)
    if not math.isfinite(number):
        raise DecodeError(f"json: unsupported value: {number}")
    return float(number)


def _time(data: bytes, micro: bool) -> str | None:
    if not data:
        return None
    seconds, nanoseconds = (_signed(number, 64) for number in _parts(data, 0, 0))
    if seconds not in _YEARS_0_TO_9999:
        raise DecodeError("proto: year outside of range [0,9999]")
    return format_exact_microtime(seconds, nanoseconds % 10**9 // 1000) if micro else format_time(seconds)


def _int_or_string(data: bytes) -> int | str:
    is_text, number, text = _parts(data, 0, 0, b"")
    return _text(text) if is_text else _signed(number, 32)


def _embedded_json(data: bytes) -> Any:
    (text,) = _parts(data, b"")
    return parse_json(text) if text else None


def _wrapped_strings(data: bytes) -> list[str]:
    return [_text(content) for number, wire_type, content in wire_fields(data) if (number, wire_type) == (1, _BYTES)]


_SCALARS: dict[str, Callable[[Any], Any]] = {
    "string": _text,
    "bytes": lambda data: base64.b64encode(data).decode(),
    "bool": bool,
    "int32": lambda number: _signed(number, 32),
    "int64": lambda number: _signed(number, 64),
    "float": _float,
    "quantity": lambda data: _text(_parts(data, b"0")[0]),
    "intorstring": _int_or_string,
    "time": lambda data: _time(data, micro=False),
    "microtime": lambda data: _time(data, micro=True),
    "any": _embedded_json,
    "list": _wrapped_strings,
}
