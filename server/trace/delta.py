"""How one state of an object differs from the next. A trace holds each object once, and then only its edits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...registry.meta.objects import Object

Path = tuple[str | int, ...]
REMOVED: Any = object()
_BOOKKEEPING = {("metadata", name) for name in ("managedFields", "resourceVersion", "generation")}
_EMPTY: tuple[object, ...] = (None, "", [], {})


class Edit(NamedTuple):
    path: Path
    value: Any  # or REMOVED


def edits(old: Any, new: Any, path: Path = ()) -> Iterator[Edit]:
    if type(old) is dict and type(new) is dict:
        yield from (Edit((*path, key), REMOVED) for key in old if key not in new)
        for key, value in new.items():
            if value != (previous := old.get(key, REMOVED)):
                yield from edits(previous, value, (*path, key))
    elif type(old) is list and type(new) is list and list(map(_name_of, old)) == list(map(_name_of, new)):
        for index, (previous, value) in enumerate(zip(old, new, strict=True)):
            if value != previous:
                yield from edits(previous, value, (*path, index))
    else:
        yield Edit(path, new)


def changed_fields(changes: list[Edit], old: Object) -> dict[str, Any]:
    """The new values by names such as `spec.containers[web].image`, without what every write changes."""
    fields: dict[str, Any] = {}
    for path, value in changes:
        if path[:2] not in _BOOKKEEPING:
            name, before = _follow(old, path)
            # A map that comes or goes whole stands for its keys, so that a label has one name however it is set.
            whole = before if value is REMOVED else value if before is REMOVED else None
            if type(whole) is dict and whole:
                fields |= {f"{name}.{key}": value if value is REMOVED else inner for key, inner in whole.items()}
            else:
                fields[name] = value
    return fields


def only_differences(old: Object, new: Object) -> tuple[Object, Object]:
    """Both, without the fields in which they agree. An empty field is as good as none."""
    before: Object = {}
    after: Object = {}
    for key in old | new:
        left, right = old.get(key), new.get(key)
        if type(left) is dict and type(right) is dict:
            if any(inner := only_differences(left, right)):
                before[key], after[key] = inner
        elif left != right:
            before |= {} if left in _EMPTY else {key: left}
            after |= {} if right in _EMPTY else {key: right}
    return before, after


def _follow(obj: Any, path: Path) -> tuple[str, Any]:
    name = ""
    for step in path:
        obj = obj[step] if isinstance(step, int) else obj.get(step, REMOVED)
        name += f"[{_name_of(obj) or step}]" if isinstance(step, int) else f".{step}"
    return name[1:], obj


def _name_of(item: Any) -> object:
    return item.get("name") or item.get("type") if type(item) is dict else None
