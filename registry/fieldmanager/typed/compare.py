"""Which fields differ between two values."""

from typing import Any, NamedTuple

from ...gocompat.values import equal
from ..fieldset import LEAF, SELF, Tree, with_self
from .fields import every_field
from .layout import Layout

_NOTHING: dict[str, Any] = {}


class Changes(NamedTuple):
    written: Tree  # added or modified
    removed: Tree


def compare(layout: Layout, old: dict[str, Any], new: dict[str, Any]) -> Changes:
    """Raises Unidentifiable."""
    written: Tree = {}
    removed: Tree = {}
    _compare_fields(layout, old, new, written, removed)
    return Changes(written, removed)


def _compare_fields(layout: Layout, old: dict[str, Any], new: dict[str, Any], written: Tree, removed: Tree) -> None:
    kept = 0
    for name, value in new.items():
        if name not in old:
            step, child, _ = layout[name]
            written[step] = LEAF if child.whole else every_field(child, value)
            continue
        kept += 1
        before = old[name]
        if before != value or not (before is value or type(value) is str or equal(before, value)):
            step, child, _ = layout[name]
            _compare_unequal(child, step, before, value, written, removed)
    if kept < len(old):
        for name in old.keys() - new.keys():
            step, child, _ = layout[name]
            removed[step] = every_field(child, old[name])


def _compare_elements(layout: Layout, old: list[Any], new: list[Any], written: Tree, removed: Tree) -> None:
    """Elements that share a key count as one field, which is another field than a single element with that key."""
    child = layout.element
    before = _by_step(layout, old)
    for step, now in _by_step(layout, new).items():
        was = before.pop(step, None)
        if was is None:
            written[step] = _every_field_of_group(child, now)
        elif (len(was) > 1) != (len(now) > 1):
            written[step] = _every_field_of_group(child, now)
            removed[step] = _every_field_of_group(child, was)
        elif len(now) > 1:
            if not equal(was, now):
                written[step] = LEAF
        elif not equal(was[0], now[0]):
            _compare_unequal(child, step, was[0], now[0], written, removed)
    for step, was in before.items():
        removed[step] = _every_field_of_group(child, was)


def _by_step(layout: Layout, elements: list[Any]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for step, element in zip(layout.elements.steps(elements), elements, strict=True):
        groups.setdefault(step, []).append(element)
    return groups


def _every_field_of_group(layout: Layout, group: list[Any]) -> Tree:
    return every_field(layout, group[0]) if len(group) == 1 else LEAF


def _compare_unequal(layout: Layout, step: str, old: Any, new: Any, written: Tree, removed: Tree) -> None:
    if layout.whole:
        written[step] = LEAF
        return
    container: Any = dict if layout.by_field else list
    if new and type(new) is container and (old is None or (type(old) is container and not old)):
        written[step] = parts = every_field(layout, new).copy()
        del parts[SELF]
        return
    old_parts = old if type(old) is container else None
    new_parts = new if type(new) is container else None
    written_below: Tree = {}
    removed_below: Tree = {}
    if layout.by_field:
        _compare_fields(layout, old_parts or _NOTHING, new_parts or _NOTHING, written_below, removed_below)
    else:
        _compare_elements(layout, old_parts or [], new_parts or [], written_below, removed_below)
    # Free-form data can change its type, and null differs from empty, but neither from a container with parts.
    if old_parts is not old or new_parts is not new or not (old or new):
        written[step] = with_self(written_below)
    elif written_below:
        written[step] = written_below
    if removed_below:
        removed[step] = removed_below
