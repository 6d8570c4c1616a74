"""An OpenAPI v2 document as the protobuf message that kubectl and helm ask for, with all that they read of it."""

from collections.abc import Iterator
from typing import Any

import orjson

from ...registry.meta.objects import Object

_TEXT_FIELDS = {"$ref": 1, "format": 2, "title": 3, "description": 4}


def encode_document(document: Object) -> bytes:
    info = _field(1, document["info"]["title"]) + _field(2, document["info"]["version"])
    return (
        _field(1, document["swagger"]) + _field(2, info) + _field(8, b"") + _field(9, _named(document["definitions"]))
    )


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _field(number: int, content: str | bytes) -> bytes:
    data = content.encode() if isinstance(content, str) else content
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _named(schemas: dict[str, Object]) -> bytes:
    return b"".join(_field(1, _field(1, name) + _field(2, _schema(schema))) for name, schema in schemas.items())


def _any(value: Any) -> bytes:
    """Free-form values travel as YAML text, which JSON is."""
    return _field(2, orjson.dumps(value))


def _schema(schema: Object) -> bytes:
    return b"".join(part for key, value in schema.items() for part in _keyword(key, value))


def _keyword(key: str, value: Any) -> Iterator[bytes]:
    if key in _TEXT_FIELDS:
        yield _field(_TEXT_FIELDS[key], value)
    elif key == "required":
        yield from (_field(19, name) for name in value)
    elif key == "enum":
        yield from (_field(20, _any(item)) for item in value)
    elif key == "additionalProperties":
        yield _field(21, _field(1, _schema(value)) if isinstance(value, dict) else bytes([2 << 3, value]))
    elif key == "type":
        yield _field(22, _field(1, value))
    elif key == "items":
        yield _field(23, _field(1, _schema(value)))
    elif key == "properties":
        yield _field(25, _named(value))
    elif key.startswith("x-"):
        yield _field(31, _field(1, key) + _field(2, _any(value)))
