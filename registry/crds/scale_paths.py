"""The values at the paths that a definition names for /scale."""

from typing import Any

from ..gocompat.text import plain
from ..gocompat.values import go_type
from ..meta.field import Errors, Path, invalid
from ..meta.objects import Object

_MAX_REPLICAS = 2**31 - 1


def value_at(obj: Object, path: str | None, expected: type) -> Any:
    """None if there is none. Raises ValueError for a value of another type, there or on the way."""
    if not path:
        return None
    value: Any = obj
    steps = path[1:].split(".")
    for depth, step in enumerate(steps, 1):
        if type(value) is not dict and value is not None:
            raise ValueError(_accessor_error(steps[:depth], value, dict))
        if value is None or step not in value:
            return None
        value = value[step]
    if type(value) is not expected:
        raise ValueError(_accessor_error(steps, value, expected))
    return value


def _accessor_error(steps: list[str], value: Any, expected: type) -> str:
    wanted = go_type(expected()).replace(" ", "")
    return f".{'.'.join(steps)} accessor error: {plain(value)} is of the type {go_type(value)}, expected {wanted}"


def check_scale_paths(obj: Object, paths: Object, *, with_spec: bool) -> Errors:
    checked = {"specReplicasPath": int} if with_spec else {}
    for which, expected in (checked | {"statusReplicasPath": int, "labelSelectorPath": str}).items():
        path = paths.get(which, "")
        try:
            value = value_at(obj, path, expected)
        except ValueError as error:
            yield invalid(Path(path), expected(), str(error))
            continue
        if type(value) is int and not 0 <= value <= _MAX_REPLICAS:
            demand = "a non-negative integer" if value < 0 else f"less than or equal to {_MAX_REPLICAS}"
            yield invalid(Path(path), value, f"should be {demand}")
