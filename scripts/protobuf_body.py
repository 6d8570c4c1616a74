"""Writes a request body as Go clients do. kubesim itself only reads protobuf."""

from typing import Any

from kubesim.registry.schema import table
from kubesim.registry.schema.node import Node

CONTENT_TYPE = "application/vnd.kubernetes.protobuf"


def protobuf_body(obj: dict[str, Any]) -> bytes:
    """For objects of structs, lists, maps, text, quantities and whole numbers that are not negative."""
    content = {name: value for name, value in obj.items() if name not in ("apiVersion", "kind")}
    type_meta = _field(1, obj["apiVersion"]) + _field(2, obj["kind"])
    return (
        b"k8s\0" + _field(1, type_meta) + _field(2, _message(table.kind_node(obj["apiVersion"], obj["kind"]), content))
    )


def _message(node: Node, value: dict[str, Any]) -> bytes:
    parts = []
    for name, item in value.items():
        *embedding, number = node.fields[name].numbers
        part = _typed(number, node.fields[name].node, item)
        for outer in reversed(embedding):
            part = _field(outer, part)
        parts.append(part)
    return b"".join(parts)


def _typed(number: int, node: Node, value: Any) -> bytes:
    match node.kind:
        case "list":
            return b"".join(_typed(number, node.item, item) for item in value)
        case "map":
            return b"".join(_field(number, _field(1, key) + _typed(2, node.item, item)) for key, item in value.items())
        case "struct":
            return _field(number, _message(node, value))
        case "quantity":
            return _field(number, _field(1, value))
        case "intorstring":
            is_text = isinstance(value, str)
            return _field(number, _field(1, is_text) + _field(3 if is_text else 2, value))
    return _field(number, value)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
