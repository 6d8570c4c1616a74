"""The fields of features that are off. They are dropped without a word, unless the old object has them already."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product

from ..meta.objects import Object
from ..versions.features import Features

# By feature gate, the dotted paths of its fields. A path goes through every item of a list, `*` is every value of a
# map, and `a|b` is both fields.
GatedFields = Mapping[str, tuple[str, ...]]


def drop_gated_fields(fields: GatedFields, features: Features, obj: Object, old: Object | None) -> None:
    for gate, paths in fields.items() if may_have_disabled_fields(fields, features, obj) else ():
        if not features.on(gate) and (found := _places(obj, paths)) and not in_use(old, *paths):
            for holder, name in found:
                holder.pop(name, None)


def may_have_disabled_fields(fields: GatedFields, features: Features, obj: Object) -> bool:
    """Objects seldom have any, which one walk along all the paths shows."""
    return _reaches(obj, _disabled_paths(tuple(fields.items()), features))


@lru_cache(maxsize=512)
def _disabled_paths(fields: tuple[tuple[str, tuple[str, ...]], ...], features: Features) -> Object:
    """As a tree of names. A path ends at an empty dict, and is cut short at a `*`."""
    paths = (path.partition(".*")[0] for gate, paths in fields if not features.on(gate) for path in paths)
    return _tree_of([names for path in paths for names in product(*_steps(path))])


def _tree_of(paths: list[tuple[str, ...]]) -> Object:
    if () in paths:
        return {}
    return {name: _tree_of([path[1:] for path in paths if path[0] == name]) for name, *_ in paths}


def _reaches(holder: Object, tree: Object) -> bool:
    for name in tree.keys() & holder.keys():
        if not (below := tree[name]):
            return True
        names, value = below.keys(), holder[name]
        for item in value if type(value) is list else (value or {},):
            if not names.isdisjoint(item) and _reaches(item, below):
                return True
    return False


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
