"""Rewrites the calls that are macros, such as `has` and `all`, into the nodes that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import NOWHERE
from ..tree import ACCUMULATOR, CALL, HAS, LIST, LITERAL, LOOP, MAP, NAME, SELECT, SORT_BY, Node
from .grammar import BINARY
from .issues import MAX_DEPTH, Issues

# Besides selections and methods, these count towards the limit on depth.
_CHAINING = {*BINARY.values(), "_?_:_", "_[_]", "_[?_]", "_?._"} - {"_&&_", "_||_"}
_INSERT = "cel.@mapInsert"


class Expander:
    def __init__(self, issues: Issues, *, bindings: bool, sorting: bool) -> None:
        self._issues, self._bindings, self._sorting = issues, bindings, sorting

    def expand(self, node: Node, depth: int = 0) -> Node:
        depth += node.kind == SELECT or node.member or node.name in _CHAINING
        if depth > MAX_DEPTH:
            self._issues.give_up(NOWHERE, "max recursion depth exceeded")
        node.parts = tuple([self.expand(part, depth) for part in node.parts])
        try:
            return self._rewrite(node) if node.kind == CALL else node
        except _Misuse as misuse:
            return self._issues.refuse(*misuse.args)

    def _rewrite(self, call: Node) -> Node:
        count = len(call.parts) - call.member
        if not call.member:
            return _has(call) if (call.name, count) == ("has", 1) else call
        if (call.name, count) == ("bind", 3) and self._bindings and call.parts[0].dotted_name == "cel":
            return _bind(call)
        if (call.name, count) in (("optMap", 2), ("optFlatMap", 2)):
            return _map_optional(call)
        if (call.name, count) == ("sortBy", 2) and self._sorting:
            return _sort_by(call)
        if (call.name, count) in _LOOPS:
            variables, build = _LOOPS[call.name, count]
            return build(_Loop(call, _loop_variables(call, variables)), *call.parts[1 + variables :])
        return call


class _Misuse(Exception):
    """The position of a macro's argument, and what is wrong with it."""


@dataclass
class _At:
    """Makes nodes that stand where the macro was called."""

    macro: Node

    def literal(self, value: Any) -> Node:
        return Node(LITERAL, self.macro.position, value=value)

    def name(self, name: str) -> Node:
        return Node(NAME, self.macro.position, name)

    def call(self, name: str, *arguments: Node, member: bool = False) -> Node:
        return Node(CALL, self.macro.position, name, arguments, member=member)

    def collection(self, kind: str, *parts: Node) -> Node:
        return Node(kind, self.macro.position, parts=parts, value=frozenset())

    def binding(self, variable: str, value: Node, body: Node) -> Node:
        parts = self.collection(LIST), value, self.literal(False), self.name(variable), body
        return Node(LOOP, self.macro.position, variable, parts, value=("#unused",))


@dataclass
class _Loop(_At):
    variables: tuple[str, ...]

    @property
    def total(self) -> Node:
        return self.name(ACCUMULATOR)

    def search(self, start: bool, operator: str, undecided: Node, test: Node) -> Node:
        condition, step = self.call("@not_strictly_false", undecided), self.call(operator, self.total, test)
        return self._node(self.literal(start), condition, step, self.total)

    def fold(self, start: Node, step: Node, only_if: list[Node], result: Node | None = None) -> Node:
        if only_if:
            step = self.call("_?_:_", *only_if, step, self.total)
        return self._node(start, self.literal(True), step, result or self.total)

    def _node(self, *parts: Node) -> Node:
        return Node(LOOP, self.macro.position, ACCUMULATOR, (self.macro.parts[0], *parts), value=self.variables)


def _has(call: Node) -> Node:
    (field,) = call.parts
    if field.kind not in (SELECT, HAS):
        raise _Misuse(field.position, "invalid argument to has() macro")
    return Node(HAS, call.position, field.name, field.parts)


def _bind(call: Node) -> Node:
    _, variable, value, body = call.parts
    return _At(call).binding(_variable(variable, "cel.bind() variable names must be simple identifiers"), value, body)


def _map_optional(call: Node) -> Node:
    at, (maybe, variable, body) = _At(call), call.parts
    name = _variable(variable, f"{call.name}() variable name must be a simple identifier")
    mapped = at.binding(name, at.call("value", maybe, member=True), body)
    present = at.call("optional.of", mapped) if call.name == "optMap" else mapped
    return at.call("_?_:_", at.call("hasValue", maybe, member=True), present, at.call("optional.none"))


def _sort_by(call: Node) -> Node:
    at, (items, variable, key) = _At(call), call.parts
    if items.kind not in (LIST, SELECT, HAS, NAME, LOOP, CALL):
        why = "sortBy can only be applied to a list, identifier, comprehension, call or select expression"
        raise _Misuse(items.position, why)
    bound = at.name("@__sortBy_input__")
    mapping = at.call("map", bound, variable, key, member=True)
    keys = _to_list(_Loop(mapping, _loop_variables(mapping, 1)), key)
    return at.binding(bound.name, items, at.call(SORT_BY, bound, keys, member=True))


def _variable(node: Node, otherwise: str) -> str:
    if node.kind != NAME:
        raise _Misuse(node.position, otherwise)
    return node.name


def _loop_variables(call: Node, count: int) -> tuple[str, ...]:
    nodes = call.parts[1 : 1 + count]
    otherwise = "argument is not an identifier" if call.name in ("map", "filter") else "argument must be a simple name"
    names = tuple(_variable(node, otherwise) for node in nodes)
    if len(set(names)) < count:
        raise _Misuse(nodes[1].position, f"duplicate variable name: {names[0]}")
    if "__result__" in names:  # what cel-go once called the accumulator
        raise _Misuse(nodes[names.index("__result__")].position, "iteration variable overwrites accumulator variable")
    return names


def _all(loop: _Loop, test: Node) -> Node:
    return loop.search(True, "_&&_", loop.total, test)


def _exists(loop: _Loop, test: Node) -> Node:
    return loop.search(False, "_||_", loop.call("!_", loop.total), test)


def _exists_one(loop: _Loop, test: Node) -> Node:
    one = loop.literal(1)
    return loop.fold(loop.literal(0), loop.call("_+_", loop.total, one), [test], loop.call("_==_", loop.total, one))


def _to_list(loop: _Loop, *arguments: Node) -> Node:
    *only_if, item = arguments
    return loop.fold(loop.collection(LIST), loop.call("_+_", loop.total, loop.collection(LIST, item)), only_if)


def _filter(loop: _Loop, test: Node) -> Node:
    return _to_list(loop, test, loop.macro.parts[1])


def _to_values(loop: _Loop, *arguments: Node) -> Node:
    *only_if, value = arguments
    return loop.fold(loop.collection(MAP), loop.call(_INSERT, loop.total, loop.name(loop.variables[0]), value), only_if)


def _to_entries(loop: _Loop, *arguments: Node) -> Node:
    *only_if, entries = arguments
    return loop.fold(loop.collection(MAP), loop.call(_INSERT, loop.total, entries), only_if)


# By name and number of arguments: how many of those are variables, and what takes the rest.
_LOOPS: dict[tuple[str, int], tuple[int, Callable[..., Node]]] = {
    ("all", 2): (1, _all),
    ("all", 3): (2, _all),
    ("exists", 2): (1, _exists),
    ("exists", 3): (2, _exists),
    ("exists_one", 2): (1, _exists_one),
    ("exists_one", 3): (2, _exists_one),
    ("existsOne", 3): (2, _exists_one),
    ("filter", 2): (1, _filter),
    ("map", 2): (1, _to_list),
    ("map", 3): (1, _to_list),
    ("transformList", 3): (2, _to_list),
    ("transformList", 4): (2, _to_list),
    ("transformMap", 3): (2, _to_values),
    ("transformMap", 4): (2, _to_values),
    ("transformMapEntry", 3): (2, _to_entries),
    ("transformMapEntry", 4): (2, _to_entries),
}
