"""A schema node reduced to what ownership needs, in the form that is quickest to walk."""

from functools import lru_cache

from ...meta.memo import remember
from ...schema.node import Node
from ..fieldset import LEAF, SELF, Tree
from .elements import Elements

_FREE_FORM = Node("any")
_FREE_FORM_ATOMIC = Node("any", atomic=True)
_KEPT_OUTLINES, _LONGEST_KEPT_OUTLINE = 128, 1024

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


class Layout(dict[str, tuple[str, "Layout", bool]]):
    """Indexed by a key of the object, it gives that key's step, its layout, and whether the schema declares it."""

    __slots__ = ("by_element", "by_field", "closed", "element", "elements", "node", "outlines", "scalar_types", "whole")

    element: "Layout"  # these two are a list's
    elements: Elements

    def __init__(self, node: Node) -> None:
        self.node = node
        self.by_field = node.kind in ("struct", "map", "any") and not node.atomic
        self.by_element = node.kind == "list" and not node.atomic
        self.whole = not (self.by_field or self.by_element)
        self.closed = node.kind == "struct" and node.item is None and bool(node.fields)
        self.scalar_types = _TYPES.get(node.kind, frozenset()) | {type(None)}  # these need no look inside
        self.outlines: dict[tuple[str, ...], Outline] = {}
        if self.by_element:
            self.elements = Elements(node)
        if node.kind == "list":
            self.element = layout_of(node.item or _FREE_FORM_ATOMIC)

    def __missing__(self, name: str) -> tuple[str, "Layout", bool]:
        field = self.node.fields.get(name)
        if field is None:
            return "f:" + name, layout_of(self.node.item or _FREE_FORM), False
        return self.setdefault(name, ("f:" + name, layout_of(field.node), True))

    def below(self, step: str) -> "Layout":
        """For a step from a manager's fields, which may be those of an earlier schema."""
        return self[step[2:]][1] if step[0] == "f" else layout_of(self.node.item or _FREE_FORM_ATOMIC)

    def outline(self, names: tuple[str, ...]) -> Outline:
        """Structs of one type, and labels too, come with few sets of keys, so the result is kept in `outlines`."""
        tree, containers = {SELF: LEAF}, []
        for name in names:
            step, child, _ = self[name]
            tree[step] = LEAF
            if not child.whole:
                containers.append((name, step, child))
        if sum(map(len, tree)) <= _LONGEST_KEPT_OUTLINE:
            remember(self.outlines, names, (tree, containers), limit=_KEPT_OUTLINES)
        return tree, containers


@lru_cache(maxsize=4096)
def layout_of(node: Node) -> Layout:
    return Layout(node)
