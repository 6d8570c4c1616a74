"""The fields that a value has, and how a set of fields follows its schema."""

from typing import Any

from ..fieldset import LEAF, SELF, Tree, with_self
from .check import fits
from .layout import Layout


class Misfit(Exception):
    """A value that does not have the outline of its schema. `mismatch` says why."""


def every_field(layout: Layout, value: Any) -> Tree:
    """The subtree for a value that came or went as a whole: itself, and all that is in it."""
    if type(value) is dict and layout.by_field and value:
        tree, containers = layout.outlines.get(tuple(value)) or layout.outline(tuple(value))
        if containers:
            tree = tree.copy()
            for name, step, child in containers:
                tree[step] = every_field(child, value[name])
        return tree
    if type(value) is list and layout.by_element and value:
        tree, child = {SELF: LEAF}, layout.element
        for index, step in enumerate(layout.elements.steps(value)):
            # Elements with the same key can only be owned together.
            tree[step] = LEAF if step in tree else every_field(child, value[index])
        return tree
    return LEAF


def stated_fields(layout: Layout, value: dict[str, Any], checked: bool = False) -> Tree:
    """What applying an object claims. A declared field that only holds others is not claimed itself.

    If `checked`, the same walk raises Misfit where `mismatch` would find a fault.
    """
    tree: Tree = {}
    for name, item in value.items():
        step, child, declared = layout[name]
        if not declared and checked and layout.closed:
            raise Misfit
        if child.whole and type(item) in child.scalar_types:
            tree[step] = LEAF
        elif child.by_field and type(item) is dict:
            below = stated_fields(child, item, checked)
            if not item or not declared:
                tree[step] = with_self(below)
            elif below:
                tree[step] = below
        elif child.by_element and type(item) is list:
            below = _stated_elements(child, item, checked)
            if below or not declared:
                tree[step] = below if declared else with_self(below)
        else:
            tree[step] = _stated_leaf(child, item, checked)
    return tree


def _stated_elements(layout: Layout, value: list[Any], checked: bool) -> Tree:
    tree: Tree = {}
    child = layout.element
    for step, element in zip(layout.elements.steps(value), value, strict=True):
        if child.by_field and type(element) is dict and step not in tree:
            tree[step] = with_self(stated_fields(child, element, checked))
        else:
            tree[step] = _stated_leaf(child, element, checked)
    if checked and len(tree) < len(value):
        raise Misfit
    return tree


def _stated_leaf(layout: Layout, value: Any, checked: bool) -> Tree:
    if checked and not fits(layout, value):
        raise Misfit
    return LEAF


def with_declared_parents(layout: Layout, tree: Tree) -> Tree:
    """The set, and each declared field that has a member under it."""
    result: Tree = {}
    for step, below in tree.items():
        if not below:
            result[step] = below
        elif step[0] == "f":
            _, child, declared = layout[step[2:]]
            deeper = with_declared_parents(child, below)
            result[step] = with_self(deeper) if declared else deeper
        else:
            result[step] = with_declared_parents(layout.below(step), below)
    return result


def fit_to_schema(layout: Layout, tree: Tree) -> Tree:
    """Whoever owned part of a list or map that has since become atomic owns all of it."""
    result = tree
    for step, below in tree.items():
        if not below:
            continue
        child = layout.below(step)
        node = child.node
        if node.kind == "any" or (node.kind != "list" and not node.fields and _holds_anything(child)):
            continue
        fitted = LEAF if node.atomic else fit_to_schema(child, below)
        if fitted is not below:
            result = {**result, step: fitted}
    return result


def _holds_anything(layout: Layout) -> bool:
    return layout.node.item is None or layout.node.item.kind == "any"
