"""The slow walk over a value that did not decode cleanly: finds its unknown fields, and words its error as Go does."""

from typing import Any, NamedTuple

from . import unions
from .errors import DecodeError
from .node import Node
from .scalars import READERS, Mismatch, go_number

MAX_UNKNOWN = 100

_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "bool", int: "number", float: "number"}
_GO_KINDS = {dict: "map", list: "slice", str: "string", bool: "bool", int: "int64", float: "float64"}
_GO_TYPES = _GO_KINDS | {dict: "map[string]interface {}", list: "[]interface {}"}
_NUMBERS = ("int32", "int64", "float")


class _Place(NamedTuple):
    path: str = ""  # with list indexes and map keys
    struct: str = ""  # the innermost struct's Go name
    fields: str = ""  # the path as type errors print it: struct fields only


def diagnose(node: Node, value: Any, unknown: list[str], unstructured: bool) -> Any:
    """`value` without its unknown fields. Raises DecodeError if it does not fit `node`."""
    walk = _Walk(unstructured)
    cleaned = walk.visit(node, value, _Place())
    if walk.first_error:
        raise DecodeError(walk.first_error)
    unknown += sorted(walk.unknown) if unstructured else walk.unknown[:MAX_UNKNOWN]
    return {} if cleaned is None else cleaned


def type_error(value: Any, expected: str, field: str = "") -> str:
    found = _JSON_TYPES.get(type(value), type(value).__name__)
    if found == "number" and expected.startswith(("int", "uint")):
        found += f" {value}"
    return f"json: cannot unmarshal {found} into Go {f'struct field {field}' if field else 'value'} of type {expected}"


class _Walk:
    """Go notes a value of the wrong type and reads on, but stops at once where a type reads its own JSON."""

    def __init__(self, unstructured: bool) -> None:
        self.unstructured = unstructured
        self.unknown: list[str] = []
        self.first_error = ""

    def visit(self, node: Node, value: Any, place: _Place) -> Any:
        if value is None:
            return None
        if node.name in unions.UNIONS:
            return self._union(node, value, place)
        if node.kind in READERS:
            return self._scalar(node, value, place)
        if _JSON_TYPES.get(type(value)) != ("array" if node.kind == "list" else "object"):
            return self._mismatch(node, value, place)
        if node.item is None:
            return self._struct(node, value, place)
        path, struct, fields = place
        if node.kind == "list":
            return [self.visit(node.item, item, _Place(f"{path}[{i}]", struct, fields)) for i, item in enumerate(value)]
        return {
            key: self.visit(node.item, item, _Place(f"{path}.{key}", struct, fields)) for key, item in value.items()
        }

    def _struct(self, node: Node, value: dict[str, Any], place: _Place) -> Any:
        struct, cleaned = node.go_type.rpartition(".")[2], {}
        for key, item in value.items():
            path = f"{place.path}.{key}" if place.path else key
            if field := node.fields.get(key):
                cleaned[key] = self.visit(field.node, item, _Place(path, struct, f"{place.fields}.{key}"))
            else:
                self.unknown.append(path)
        return cleaned

    def _union(self, node: Node, value: Any, place: _Place) -> Any:
        """A union starts a decoder of its own, which reports no unknown fields."""
        member, inner = unions.member(node.name, value), _Walk(unstructured=False)
        cleaned = member and inner.visit(member, value, _Place())
        if inner.first_error:
            found, _, expected = inner.first_error.partition(" into Go ")
            where = f"struct field {place.struct}{place.fields}"
            raise DecodeError(f"{found} into Go {where} of type {expected.rpartition(' of type ')[2]}")
        return cleaned

    def _scalar(self, node: Node, value: Any, place: _Place) -> Any:
        if self.unstructured and type(value) is float and node.kind in (*_NUMBERS, "intorstring"):
            value = go_number(value)
        if self.unstructured and type(value) is int and node.kind == "int32":
            value = (value + 2**31) % 2**32 - 2**31
        try:
            return READERS[node.kind](value)
        except Mismatch as mismatch:
            if mismatch.expected:
                field = "" if self.unstructured else place.struct + place.fields
                raise DecodeError(type_error(value, mismatch.expected, field)) from None
            return self._mismatch(node, value, place)
        except DecodeError as error:
            if node.kind != "bytes":
                raise
            prefix = "error decoding from json: " if self.unstructured else ""
            self.first_error = self.first_error or f"{prefix}{error}"
            return None

    def _mismatch(self, node: Node, value: Any, place: _Place) -> Any:
        if self.unstructured:
            raise DecodeError(_conversion_error(node, value))
        self.first_error = self.first_error or type_error(value, node.go_type, place.struct + place.fields)
        return None


def _conversion_error(node: Node, value: Any) -> str:
    if node.kind in ("struct", "map"):
        return f"cannot restore {node.kind} from{':' if node.kind == 'struct' else ''} {_GO_KINDS[type(value)]}"
    if node.kind in ("list", "bytes"):
        return f"cannot restore slice from {_GO_KINDS[type(value)]}"
    numbers = type(value) in (int, float) and (node.kind in _NUMBERS or (node.kind == "string" and type(value) is int))
    if numbers:
        return f"cannot convert {_GO_TYPES[type(value)]} to {node.go_type}"
    return f"unrecognized type: {'float64' if node.kind == 'float' else node.kind}"
