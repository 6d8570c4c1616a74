"""The two kinds of mutation: what an expression's result makes of an object."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...cel.errors import Cancelled, EvalError
from ...cel.messages import JSON_PATCH, OBJECT, Message, is_object, misnamed_parts, to_json
from ...cel.meter import Meter
from ...cel.types import Type, list_of
from ...cel.values import Uint, kind_of
from ...fieldmanager.typed.check import mismatch
from ...fieldmanager.typed.layout import Layout, layout_of
from ...fieldmanager.typed.merge import merge
from ...fieldmanager.versions import describe_type
from ...gocompat.text import quote
from ...meta.errors import internal_error
from ...meta.objects import Object
from ...patch.errors import FailedTest, PatchError
from ...patch.json_patch import apply_json_patch
from ...schema.errors import DecodeError
from ...schema.scheme import Codec
from ..dynamic.conditions import ExpressionFailed

_NOT_PATCHES = "type mismatch: JSONPatchType.expression should evaluate to array"


class PatchType(NamedTuple):
    field: str  # of a mutation
    result: Type
    apply: Callable[[Any, Meter, Object, Codec], Object]  # returns a decoded object, or raises ExpressionFailed


def _apply_configuration(result: Any, meter: Meter, obj: Object, codec: Codec) -> Object:
    if not is_object(kind_of(result)):
        raise ExpressionFailed(f"unsupported return type from ApplyConfiguration expression: {kind_of(result)}")
    applied = _as_json(result, meter) | {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
    layout = layout_of(codec.node)
    if fault := mismatch(layout, applied) or _as_one(list(_unconverted(result, ""))):
        raise ExpressionFailed(f"error applying patch: failed to convert patch object to typed object: {fault}")
    if atomic := ", ".join(_atomic_parts(layout, applied, "")):
        why = f"may not mutate atomic arrays, maps or structs: {atomic}"
        raise ExpressionFailed(f"error applying patch: invalid ApplyConfiguration: {why}")
    try:
        return codec.decode_merged(merge(layout, obj, applied))
    except DecodeError as error:
        raise ExpressionFailed(f"unable to convert unstructured object to {describe_type(obj)}: {error}") from None


def _as_one(faults: list[str]) -> str:
    return "\n  ".join(["errors:", *faults] if len(faults) > 1 else faults)


def _unconverted(value: Any, path: str) -> Iterator[str]:
    """Upstream turns neither a null nor an unsigned number into anything that a field can hold."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _unconverted(part, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unconverted(item, f"{path}[{index}]")
    elif type(value) is Uint:
        yield f"{path}: expected numeric (int or float), got uint64"
    elif value is None:
        yield f"{path}: expected string, got &value.valueUnstructured{{Value:0}}"


def _atomic_parts(layout: Layout, value: Any, path: str) -> Iterator[str]:
    """Applying one of these would silently drop what the object has there."""
    if type(value) is dict:
        if not layout.by_field:
            yield path
        for name in (name for name in value if name in layout.node.fields):
            yield from _atomic_parts(layout[name][1], value[name], f"{path}.{name}")
    elif type(value) is list:
        if not layout.by_element:
            yield path
        for index, item in enumerate(value if layout.node.item else ()):
            yield from _atomic_parts(layout.element, item, f"{path}[{index}]")


def _apply_json_patch(result: Any, meter: Meter, obj: Object, codec: Codec) -> Object:
    if not isinstance(result, list):
        raise ExpressionFailed(_NOT_PATCHES)
    try:
        patched = apply_json_patch(obj, [_operation(item, meter) for item in result])
    except FailedTest:
        patched = obj
    except PatchError as error:
        raise ExpressionFailed(f"JSON Patch: {error}") from None
    try:
        return _decode_strictly(patched, codec)
    except DecodeError as error:
        raise internal_error(str(error)) from None  # whatever the failure policy


def _operation(patch: Any, meter: Meter) -> Object:
    if kind_of(patch) != JSON_PATCH.name:
        raise ExpressionFailed(f"{_NOT_PATCHES} of JSONPatch: got an element of type {kind_of(patch)}")
    return {"op": "", "path": ""} | {name: _as_json(value, meter) for name, value in patch.items()}


def _decode_strictly(patched: Any, codec: Codec) -> Object:
    if not isinstance(patched, dict) or (patched.get("apiVersion"), patched.get("kind")) != (
        codec.api_version,
        codec.kind,
    ):
        raise DecodeError("the patch changes the kind of the object")
    unknown: list[str] = []
    decoded = codec.decode(patched, unknown)
    if unknown and codec.typed:
        raise DecodeError("strict decoding error: " + ", ".join(f"unknown field {quote(path)}" for path in unknown))
    return decoded


def _as_json(value: Any, meter: Meter) -> Any:
    try:
        converted = to_json(meter, value)
    except (EvalError, Cancelled, RecursionError) as error:
        raise ExpressionFailed(f"expression evaluated to a type that could not marshal to JSON: {error}") from None
    if isinstance(value, Message) and (faults := list(misnamed_parts(value, value.kind))):
        raise ExpressionFailed("type mismatch: " + "\n".join(faults))
    return converted


PATCH_TYPES = {
    "ApplyConfiguration": PatchType("applyConfiguration", OBJECT, _apply_configuration),
    "JSONPatch": PatchType("jsonPatch", list_of(JSON_PATCH), _apply_json_patch),
}
