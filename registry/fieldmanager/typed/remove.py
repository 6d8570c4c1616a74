"""Taking a set of fields out of a value."""

from typing import Any

from ..fieldset import Tree, is_member
from .layout import Layout


def without(layout: Layout, value: Any, tree: Tree, keeps_emptied: bool) -> Any:
    """The value without the set's members. A container that loses its last part becomes null, unless it is kept."""
    if type(value) is dict and layout.by_field:
        fields = {}
        for name, item in value.items():
            step, child, _ = layout[name]
            below = tree.get(step)
            if below is None:
                fields[name] = item
            elif not is_member(below):
                fields[name] = without(child, item, below, keeps_emptied)
        return fields if fields or keeps_emptied else None
    if type(value) is list and layout.by_element:
        elements = []
        for element in value:
            below = tree.get(layout.elements.step(element))
            if below is None:
                elements.append(element)
            elif not is_member(below):
                elements.append(without(layout.element, element, below, keeps_emptied))
        return elements if elements or keeps_emptied else None
    if isinstance(value, dict | list):
        return type(value)() if keeps_emptied else None
    return value
