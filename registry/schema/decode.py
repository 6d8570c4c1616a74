"""JSON values as a Go type would hold and print them, through functions that are compiled once for each type."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ..meta.memo import remember
from ..meta.objects import Object, clone
from . import unions
from .diagnose import diagnose
from .errors import DecodeError
from .node import Field, Node
from .scalars import READERS, ZEROS, Convert, Mismatch

# The JSON type that needs neither a check nor a copy: when decoding, and when the value is trusted.
_CHECKED_AS_IS: dict[str, type] = {"string": str, "bool": bool}
_TRUSTED_AS_IS = _CHECKED_AS_IS | dict.fromkeys(("bytes", "quantity", "time", "microtime", "intorstring"), str)
_TRUSTED_AS_IS |= {"int32": int, "int64": int}
# Go's `omitempty` never drops a struct, and these are structs in Go.
_GO_STRUCTS = ("struct", "quantity", "intorstring", "time", "microtime", "any")
# Protobuf storage cannot tell an empty list from none. These types are stored as JSON, or not at all.
_KEEP_EMPTY_LISTS = ("io.k8s.apiextensions-apiserver.", "io.k8s.api.authorization.", "io.k8s.apimachinery.")
_MAX_PLANS = 256


def decode(node: Node, value: Any, unknown: list[str], *, unstructured: bool = False) -> Object:
    """A checked, canonical copy that keeps empty lists and maps. The paths of unknown fields go to `unknown`.

    With `unstructured`, errors are worded as by Go's converter from maps, which strategic patches pass through.
    """
    try:
        result: Object = _converter(node, _STRICT)(value)
    except (Mismatch, DecodeError):
        # The fast functions know no paths, so a second walk finds what they stopped at.
        value = diagnose(node, value, unknown, unstructured)
        result = _converter(node, _LENIENT)(value)
    return result


def shape(node: Node, obj: Object) -> Object:
    """A copy of a trusted object, as it comes back from the real server's storage."""
    result: Object = _converter(node, _TRUSTING)(obj)
    return result


def shape_except(node: Node, obj: Object, name: str) -> Object:
    """As `shape`, with one field of the struct taken over as it is."""
    result: Object = _struct(node, _TRUSTING, name)(obj)
    return result


class _Mode(NamedTuple):
    checks: bool
    stops_at_unknown: bool


_STRICT, _LENIENT, _TRUSTING = _Mode(True, True), _Mode(True, False), _Mode(False, False)

# A field's name, the type that passes as it is, how others convert, whether a zero stays, and what stands for unset.
_Step = tuple[str, type | None, Convert, bool, Callable[[], Any] | None]


@cache
def _converter(node: Node, mode: _Mode) -> Convert:
    if node.kind == "struct":
        return _struct(node, mode)
    if node.item:
        return (_list if node.kind == "list" else _map)(node.item, mode)
    if node.name in unions.UNIONS:
        return partial(_union, node.name, mode._replace(stops_at_unknown=False))
    return READERS[node.kind] if mode.checks else clone


def _as_is(node: Node, mode: _Mode) -> type | None:
    return (_CHECKED_AS_IS if mode.checks else _TRUSTED_AS_IS).get(node.kind)


def _zero(node: Node, mode: _Mode) -> Callable[[], Any]:
    if node.kind == "struct":
        return partial(_converter(node, mode), {})
    zero = ZEROS.get(node.kind)
    return lambda: zero


def _union(name: str, mode: _Mode, value: Any) -> Any:
    member = unions.member(name, value)
    return _converter(member, mode)(value) if member and value != [] else None


def _list(item: Node, mode: _Mode) -> Convert:
    as_is, convert, zero = _as_is(item, mode), _converter(item, mode), _zero(item, mode)

    def convert_list(values: Any) -> list[Any]:
        if type(values) is not list and mode.checks:
            raise Mismatch
        if as_is is None and None not in values:
            return list(map(convert, values))
        return [value if type(value) is as_is else zero() if value is None else convert(value) for value in values]

    return convert_list


def _map(item: Node, mode: _Mode) -> Convert:
    as_is, convert, zero = _as_is(item, mode), _converter(item, mode), _zero(item, mode)

    def convert_map(values: Any) -> Object:
        if type(values) is not dict:
            raise Mismatch
        result = {}
        for key in sorted(values) if len(values) > 1 else values:
            value = values[key]
            result[key] = value if type(value) is as_is else zero() if value is None else convert(value)
        return result

    return convert_map


@cache
def _struct(node: Node, mode: _Mode, untouched: str = "") -> Convert:
    # Objects of one type come with few sets of keys, so the fields worth visiting are worked out once for each set.
    plans: dict[tuple[str, ...], list[_Step]] = {}

    def plan_for(keys: tuple[str, ...]) -> list[_Step]:
        present = set(keys)
        known = present <= node.fields.keys()
        if mode.stops_at_unknown and not known:
            raise Mismatch
        wanted = (name for name, field in node.fields.items() if name in present or _always_present(field))
        plan = [(name, dict, clone, True, None) if name == untouched else _step(node, name, mode) for name in wanted]
        if known:
            remember(plans, keys, plan, limit=_MAX_PLANS)
        return plan

    def convert_struct(values: Any) -> Object:
        if type(values) is not dict:
            raise Mismatch
        try:
            plan = plans[tuple(values)]
        except KeyError:
            plan = plan_for(tuple(values))
        result = {}
        for name, as_is, convert, keep_zero, unset in plan:
            value = values.get(name)
            if type(value) is not as_is and (value is None or (value := convert(value)) is None):
                if unset:
                    result[name] = unset()
            elif value or keep_zero:
                result[name] = value
        return result

    return convert_struct


def _always_present(field: Field) -> bool:
    return not field.omit_empty or (field.node.kind in _GO_STRUCTS and not field.pointer and not field.omit_zero)


@cache
def _step(owner: Node, name: str, mode: _Mode) -> _Step:
    field = owner.fields[name]
    node, always = field.node, _always_present(field)
    convert, collection = _converter(node, mode), node.item is not None
    keep_zero = always or field.pointer or (collection and mode.checks)
    if collection and always and not mode.checks and not _keeps_empty_lists(owner):
        convert = partial(_none_if_empty, convert)
    unset = (_nothing if field.pointer or node.kind == "bytes" else _zero(node, mode)) if always else None
    return name, _as_is(node, mode), convert, keep_zero, unset


def _keeps_empty_lists(owner: Node) -> bool:
    return owner.name.startswith(_KEEP_EMPTY_LISTS) or owner.fields.keys() == {
        "kind",
        "apiVersion",
        "metadata",
        "items",
    }


def _none_if_empty(convert: Convert, value: Any) -> Any:
    return convert(value) or None


def _nothing() -> None:
    return None
