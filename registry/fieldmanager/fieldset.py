"""Sets of field paths, held as the nested dicts of FieldsV1 so that nothing is parsed or serialised.

A key is one step of a path (`f:name`, `k:{"name":"web"}`, `v:"x"`). Below it, `{}` says that the path is a member and
has none under it, and `"."` that it is a member beside those under it. Trees share subtrees, so none is ever changed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Tree = dict[str, Any]
Steps = tuple[str, ...]

SELF = "."
LEAF: Tree = {}


@dataclass(frozen=True)
class FieldSet:
    """Whole subtrees of an object, such as those that a strategy resets and nobody comes to own."""

    tree: Tree

    @classmethod
    def of(cls, *dotted: str) -> "FieldSet":
        return cls(tree_of(name.split(".") for name in dotted))

    @cached_property
    def paths(self) -> list[tuple[str, ...]]:
        return [tuple(step[2:] for step in steps) for steps in members(self.tree)]

    def cut_from(self, tree: Tree) -> Tree:
        """`tree` without these subtrees."""
        return tree if self.tree.keys().isdisjoint(tree) else _without_subtrees(tree, self.tree)


def tree_of(paths: Iterable[Iterable[str]]) -> Tree:
    """The set of these paths of field names."""
    tree: Tree = {}
    for names in paths:
        branch = LEAF
        for name in reversed(tuple(names)):
            branch = {"f:" + name: branch}
        tree = union(tree, branch)
    return tree


def members(tree: Tree, prefix: Steps = ()) -> Iterator[Steps]:
    for step, below in tree.items():
        if step != SELF:
            if is_member(below):
                yield (*prefix, step)
            yield from members(below, (*prefix, step))


def is_member(below: Tree) -> bool:
    """Whether the path that leads to this subtree is in the set itself."""
    return not below or SELF in below


def with_self(below: Tree) -> Tree:
    """A subtree that has its own path as a member too."""
    return {SELF: LEAF, **below} if below else LEAF


def union(left: Tree, right: Tree) -> Tree:
    if not left or not right:
        return left or right
    result = left.copy()
    for step, theirs in right.items():
        ours = left.get(step)
        if ours is None:
            result[step] = theirs
        elif ours != theirs:
            result[step] = union(ours, theirs) if ours and theirs else with_self(ours or theirs)
    return result


def difference(left: Tree, right: Tree) -> Tree:
    """The members of `left` that are not members of `right`; those under them stay."""
    result = left
    for step in left.keys() & right.keys():
        ours, theirs = left[step], right[step]
        if ours == theirs:
            rest = None
        elif ours:
            rest = _settled(difference(ours, theirs or {SELF: LEAF}))
        else:
            rest = None if SELF in theirs else ours
        if rest is not ours:
            result = _put(left.copy() if result is left else result, step, rest)
    return result


def intersection(left: Tree, right: Tree) -> Tree:
    result: Tree = {}
    for step, theirs in right.items():
        ours = left.get(step)
        if ours is None:
            continue
        if ours and theirs:
            _put(result, step, _settled(intersection(ours, theirs)))
        elif is_member(ours) and is_member(theirs):
            result[step] = LEAF
    return result


def _without_subtrees(tree: Tree, roots: Tree) -> Tree:
    result = tree
    for step, below in roots.items():
        ours = tree.get(step)
        if ours is None:
            continue
        rest = None if is_member(below) else ours and _settled(_without_subtrees(ours, below))
        if rest is not ours:
            result = _put(tree.copy() if result is tree else result, step, rest)
    return result


def _settled(below: Tree) -> Tree | None:
    """A subtree that lost members, in its one spelling, or None if it lost them all."""
    if not below:
        return None
    return LEAF if len(below) == 1 and SELF in below else below


def _put(tree: Tree, step: str, below: Tree | None) -> Tree:
    if below is None:
        tree.pop(step, None)
    else:
        tree[step] = below
    return tree
