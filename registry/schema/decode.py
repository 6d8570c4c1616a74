"""JSON values as a Go type would hold and print them, through functions that are put together once for each type."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ..meta.objects import Object, clone
from . import unions
from .diagnose import diagnose
from .errors import DecodeError
from .node import Field, Node
from .plans import Keys, Plans, Step
from .scalars import READERS, ZEROS, Convert, Mismatch

# The JSON type that needs neither a check nor a copy when decoding.
_CHECKED_AS_IS: dict[str, type] = {"string": str, "bool": bool}
# Go's `omitempty` never drops a struct, and these are structs in Go.
_GO_STRUCTS = ("struct", "quantity", "intorstring", "time", "microtime", "any")
# Protobuf storage cannot tell an empty list from none. These types are stored as JSON, or not at all.
_KEEP_EMPTY_LISTS = ("io.k8s.apiextensions-apiserver.", "io.k8s.api.authorization.", "io.k8s.apimachinery.")


def decode(node: Node, value: Any, unknown: list[str], *, unstructured: bool = False, untouched: Keys = ()) -> Object:
    """A checked, canonical copy that keeps empty lists and maps. The paths of unknown fields go to `unknown`.

    With `unstructured`, errors are worded as by Go's converter from maps, which strategic patches pass through.
    `untouched` names fields that are canonical already, and are taken over as they are.
    """
    try:
        result: Object = _root(node, _STRICT, untouched)(value)
    except (Mismatch, DecodeError):
        # The fast functions know no paths, so a second walk finds what they stopped at.
        value = diagnose(node, value, unknown, unstructured)
        result = _root(node, _LENIENT, untouched)(value)
    return result


def shape(node: Node, obj: Object, untouched: Keys = ()) -> Object:
    """A copy of a trusted object, as it comes back from the real server's storage. `untouched` is as for `decode`."""
    result: Object = _root(node, _TRUSTING, untouched)(obj)
    return result


class _Mode(NamedTuple):
    checks: bool
    stops_at_unknown: bool


_STRICT, _LENIENT, _TRUSTING = _Mode(True, True), _Mode(True, False), _Mode(False, False)


@cache
def _root(node: Node, mode: _Mode, untouched: Keys) -> Convert:
    return Plans(partial(_steps, node, mode, untouched)).convert if untouched else _converter(node, mode) or clone


@cache
def _converter(node: Node, mode: _Mode) -> Convert | None:
    """None for a trusted scalar."""
    if node.kind == "struct":
        return _plans(node, mode).convert
    if node.item:
        return (_list if node.kind == "list" else _map)(node.item, mode)
    if node.name in unions.UNIONS:
        return partial(_union, node.name, mode._replace(stops_at_unknown=False))
    return READERS[node.kind] if mode.checks or node.kind == "any" else None


@cache
def _plans(node: Node, mode: _Mode) -> Plans:
    return Plans(partial(_steps, node, mode, ()))


def _zero(node: Node, mode: _Mode) -> Callable[[], Any]:
    if node.kind == "struct":
        return partial(_plans(node, mode).convert, {})
    zero = ZEROS.get(node.kind)
    return lambda: zero


def _union(name: str, mode: _Mode, value: Any) -> Any:
    member = unions.member(name, value)
    return _root(member, mode, ())(value) if member and value != [] else None


def _item(node: Node, mode: _Mode) -> Convert:
    """For a value in a list or a map, where null is the zero value."""
    convert, zero = _converter(node, mode), _zero(node, mode)
    return lambda value: zero() if value is None else convert(value) if convert else value


def _plain_type(node: Node, mode: _Mode) -> type | None:
    """The usual type of an item, if it needs no conversion."""
    return _CHECKED_AS_IS.get(node.kind) if _converter(node, mode) else str


def _list(item: Node, mode: _Mode) -> Convert:
    plain, convert = _plain_type(item, mode), _item(item, mode)
    plans = _plans(item, mode) if item.kind == "struct" else None

    def convert_list(values: Any) -> list[Any]:
        if type(values) is not list and mode.checks:
            raise Mismatch
        if plans is None:
            return [value if type(value) is plain else convert(value) for value in values]
        result = []
        for value in values:  # most lists are too short for a comprehension to pay
            result.append(plans[tuple(value)](value) if type(value) is dict else convert(value))
        return result

    return convert_list


def _map(item: Node, mode: _Mode) -> Convert:
    plain, convert = _plain_type(item, mode), _item(item, mode)

    def convert_map(values: Any) -> Object:
        if type(values) is not dict:
            raise Mismatch
        result = {}
        for key in sorted(values) if len(values) > 1 else values:
            value = values[key]
            result[key] = value if type(value) is plain else convert(value)
        return result

    return convert_map


def _steps(node: Node, mode: _Mode, untouched: Keys, keys: Keys) -> list[Step]:
    present = set(keys)
    if mode.stops_at_unknown and not present <= node.fields.keys():
        raise Mismatch
    steps = (_step(node, name, mode) for name, field in node.fields.items() if name in present or _always(field))
    return [step._replace(convert=None, plans=None) if step.name in untouched else step for step in steps]


def _always(field: Field) -> bool:
    """Whether Go prints it when it is not set."""
    return not field.omit_empty or (field.node.kind in _GO_STRUCTS and not field.pointer and not field.omit_zero)


@cache
def _step(owner: Node, name: str, mode: _Mode) -> Step:
    field = owner.fields[name]
    node, always = field.node, _always(field)
    keeps_zero = always or field.pointer
    if node.item is not None:
        keeps_zero = mode.checks or (_keeps_empty_lists(owner) if always else field.pointer)
    unset = (_nothing if field.pointer or node.kind == "bytes" else _zero(node, mode)) if always else None
    plans = _plans(node, mode) if node.kind == "struct" else None
    return Step(name, _CHECKED_AS_IS.get(node.kind), _converter(node, mode), keeps_zero, unset, plans)


def _keeps_empty_lists(owner: Node) -> bool:
    is_list_kind = owner.fields.keys() == {"kind", "apiVersion", "metadata", "items"}
    return is_list_kind or owner.name.startswith(_KEEP_EMPTY_LISTS)


def _nothing() -> None:
    return None
