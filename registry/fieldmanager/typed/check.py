"""Whether a value has the outline that its schema gives it, so that it can be merged."""

from typing import Any

from ...gocompat.text import plain
from ...gocompat.values import go_syntax, go_type
from ..steps import show_step
from .elements import Unidentifiable
from .layout import Layout

Fault = tuple[str, str]  # a path and what is wrong there


def mismatch(layout: Layout, value: Any, *, allow_duplicates: bool = False) -> str | None:
    """Everything that is wrong with the value, as one message."""
    if fits(layout, value):
        return None
    lines = [f"{path}: {fault}" if path else fault for path, fault in _faults(layout, value, allow_duplicates)]
    if not lines:
        return None
    return lines[0] if len(lines) == 1 else "\n  ".join(["errors:", *lines])


def fits(layout: Layout, value: Any) -> bool:
    """With no duplicates. Nearly every value does, which is told in half the time that it takes to look for faults."""
    if type(value) is dict and layout.node.kind in ("struct", "map"):
        for name, item in value.items():
            _, child, declared = layout[name]
            if (not declared and layout.closed) or not (type(item) in child.scalar_types or fits(child, item)):
                return False
        return True
    if type(value) is list and layout.node.kind == "list":
        for element in value:
            if not fits(layout.element, element):
                return False
        try:
            return not layout.by_element or len({*layout.elements.steps(value)}) == len(value)
        except Unidentifiable:
            return False
    return type(value) in layout.scalar_types


def _faults(layout: Layout, value: Any, allow_duplicates: bool) -> list[Fault]:
    if type(value) in layout.scalar_types:
        return []
    kind = layout.node.kind
    if type(value) is dict and kind in ("struct", "map"):
        return _field_faults(layout, value, allow_duplicates)
    if type(value) is list and kind == "list":
        return _element_faults(layout, value, allow_duplicates)
    return [("", _wrong_type(kind, value))]


def _field_faults(layout: Layout, value: dict[str, Any], allow_duplicates: bool) -> list[Fault]:
    faults: list[Fault] = []
    for name, item in value.items():
        _, child, declared = layout[name]
        if not declared and layout.closed:
            return [*faults, (f".{name}", "field not declared in schema")]
        if type(item) not in child.scalar_types and (found := _faults(child, item, allow_duplicates)):
            faults += [(f".{name}{path}", fault) for path, fault in found]
    return faults


def _element_faults(layout: Layout, value: list[Any], allow_duplicates: bool) -> list[Fault]:
    faults: list[Fault] = []
    seen = set()
    child = layout.element
    for index, element in enumerate(value):
        try:
            step = layout.elements.step(element) if layout.by_element else f"i:{index}"
        except Unidentifiable as error:
            return [*faults, ("", f"element {index}: {error}")]
        if step in seen and not allow_duplicates:
            faults.append(("", f"duplicate entries for key {show_step(step)}"))
        seen.add(step)
        if found := _faults(child, element, allow_duplicates):
            faults += [(show_step(step) + path, fault) for path, fault in found]
    return faults


def _wrong_type(kind: str, value: Any) -> str:
    if kind in ("string", "bytes"):
        return f"expected string, got &value.valueUnstructured{{Value:{go_syntax(value)}}}"
    if kind in ("int32", "int64", "float"):
        return f"expected numeric (int or float), got {go_type(value)}"
    expected = {"struct": "map", "map": "map", "list": "list", "bool": "boolean"}.get(kind, "any scalar")
    return f"expected {expected}, got &{{{plain(value)}}}"
