"""The fields of features that are off. They are dropped without a word, unless the old object has them already."""

from collections.abc import Mapping
from functools import cache

from ..meta.objects import Object
from ..versions.features import Features

# By feature gate, the dotted paths of its fields. A path goes through every item of a list, `*` is every value of a
# map, and `a|b` is both fields.
GatedFields = Mapping[str, tuple[str, ...]]


def drop_gated_fields(fields: GatedFields, features: Features, obj: Object, old: Object | None) -> None:
    for gate, paths in fields.items():
        if not features.on(gate) and (found := _places(obj, paths)) and not in_use(old, *paths):
            for holder, name in found:
                holder.pop(name, None)


def in_use(old: Object | None, *paths: str) -> bool:
    """Whether there is an old object, and it has any of these fields."""
    return old is not None and bool(_places(old, paths))


def _places(obj: Object, paths: tuple[str, ...]) -> list[tuple[Object, str]]:
    found: list[tuple[Object, str]] = []
    for path in paths:
        _follow(obj, _steps(path), found)
    return found


@cache
def _steps(path: str) -> tuple[list[str], ...]:
    return tuple(step.split("|") for step in path.split("."))


def _follow(holder: Object, steps: tuple[list[str], ...], found: list[tuple[Object, str]]) -> None:
    for name in holder if steps[0] == ["*"] else steps[0]:
        if name not in holder or (value := holder[name]) is None:
            continue
        if not (rest := steps[1:]):
            found.append((holder, name))
            continue
        for item in value if type(value) is list else (value,):
            _follow(item, rest, found)
