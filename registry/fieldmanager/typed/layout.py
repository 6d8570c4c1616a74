"""A schema node reduced to what ownership needs, in the form that is quickest to walk."""

from functools import lru_cache
from typing import Any

from ...gocompat.text import quote
from ...meta.memo import remember
from ...schema.node import Node
from ..fieldset import LEAF, SELF, Tree
from ..steps import key_step, value_step

_FREE_FORM = Node("any")
_FREE_FORM_ATOMIC = Node("any", atomic=True)
_CACHED_STEPS = 512
_CACHED_OUTLINES = 64
_CACHED_KEY_LENGTH = 128

_NUMBERS = frozenset({int, float})
_SCALARS = _NUMBERS | {str, bool}
_TYPES: dict[str, frozenset[type]] = {
    "string": frozenset({str}),
    "bytes": frozenset({str}),
    "bool": frozenset({bool}),
    "int32": _NUMBERS,
    "int64": _NUMBERS,
    "float": _NUMBERS,
    "quantity": _SCALARS,
    "time": _SCALARS,
    "microtime": _SCALARS,
    "intorstring": _SCALARS | {dict, list},
    "any": _SCALARS | {dict, list},
}


# The fields of an object as if all were leaves, and the name, step and layout of those that are not.
Outline = tuple[Tree, list[tuple[str, str, "Layout"]]]


class Unidentifiable(Exception):
    """An element of a set or of a keyed list that no path can name."""


class Layout(dict[str, tuple[str, "Layout", bool]]):
    """Indexed by a key of the object, it gives that key's step, its layout, and whether the schema declares it."""

    __slots__ = ("_steps", "by_element", "by_field", "closed", "node", "outlines", "scalar_types", "whole")

    def __init__(self, node: Node) -> None:
        self.node = node
        self.by_field = node.kind in ("struct", "map", "any") and not node.atomic
        self.by_element = node.kind == "list" and not node.atomic
        self.whole = not (self.by_field or self.by_element)
        self.closed = node.kind == "struct" and node.item is None and bool(node.fields)
        self.scalar_types = _TYPES.get(node.kind, frozenset()) | {type(None)}  # these need no look inside
        self.outlines: dict[tuple[str, ...], Outline] = {}
        self._steps: dict[str, str] = {}

    def __missing__(self, name: str) -> tuple[str, "Layout", bool]:
        field = self.node.fields.get(name)
        if field is None:
            return "f:" + name, layout_of(self.node.item or _FREE_FORM), False
        return self.setdefault(name, ("f:" + name, layout_of(field.node), True))

    def outline(self, names: tuple[str, ...]) -> Outline:
        """Structs of one type come with few sets of fields, so the result is kept in `outlines`."""
        tree, containers = {SELF: LEAF}, []
        for name in names:
            step, child, _ = self[name]
            tree[step] = LEAF
            if not child.whole:
                containers.append((name, step, child))
        if self.closed and all(name in self for name in names):
            remember(self.outlines, names, (tree, containers), limit=_CACHED_OUTLINES)
        return tree, containers

    @property
    def element(self) -> "Layout":
        return layout_of(self.node.item or _FREE_FORM_ATOMIC)

    def step_of(self, element: Any) -> str:
        """The step that names an element of this list. Raises Unidentifiable."""
        keys = self.node.keys
        if not keys:
            return _set_step(element)
        if type(element) is not dict:
            what = "a null element" if element is None else "non-map elements"
            raise Unidentifiable(f"associative list with keys may not have {what}")
        name = element.get(keys[0])
        if len(keys) > 1 or type(name) is not str or len(name) > _CACHED_KEY_LENGTH:
            return self._key_step(element)
        step = self._steps.get(name)
        if step is None:
            step = remember(self._steps, name, self._key_step(element), limit=_CACHED_STEPS)
        return step

    def _key_step(self, element: dict[str, Any]) -> str:
        declared = self.element.node.fields
        key = {}
        for name in self.node.keys:
            if name in element:
                key[name] = element[name]
            elif name in declared and declared[name].default is not None:
                key[name] = declared[name].default
        if not key:
            raise Unidentifiable(
                "associative list with keys has an element that omits all key fields "
                f"[{' '.join(map(quote, self.node.keys))}] (and doesn't have default values for any key fields)"
            )
        return key_step(key)


def _set_step(element: Any) -> str:
    if isinstance(element, dict):
        raise Unidentifiable("associative list without keys has an element that's a map type")
    if isinstance(element, list):
        raise Unidentifiable("not supported: associative list with lists as elements")
    if element is None:
        raise Unidentifiable("associative list without keys has an element that's an explicit null")
    return value_step(element)


@lru_cache(maxsize=4096)
def layout_of(node: Node) -> Layout:
    return Layout(node)
