"""Gives every node of an expression its type, and every call the overloads that fit."""

from collections.abc import Mapping

from .errors import CompileError, Issue
from .escaping import RESERVED
from .library import FOR_MUTATIONS, FUNCTIONS
from .literals import check_literals
from .messages import is_object, message_type
from .tree import CALL, HAS, LIST, LITERAL, LOOP, MAP, MESSAGE, NAME, SELECT, Node
from .types import ANY, BOOL, DYN, ERROR, INT, OPTIONAL, Inference, Type, list_of, map_of, more_general, optional_of
from .values import TypeName, kind_of

Scope = Mapping[str, Type]

_TYPE_NAMES = {"bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type", OPTIONAL}
_TYPE_NAMES |= {"google.protobuf.Timestamp", "google.protobuf.Duration", "net.IP", "net.CIDR"}


def check(
    text: str, tree: Node, variables: Scope, withheld: frozenset[str] = frozenset(), *, mutation: bool = False
) -> Node:
    """A typed copy of the tree. Raises CompileError."""
    checker = _Checker(withheld, mutation)
    typed = checker.check(tree, variables)
    for node in typed.walk():
        node.type = checker.types.resolve(node.type, finally_=True)
    if issues := checker.issues or list(check_literals(typed)):
        raise CompileError.of(text, issues)
    return typed


class _Checker:
    def __init__(self, withheld: frozenset[str], mutation: bool) -> None:
        self.withheld = withheld if mutation else withheld | FOR_MUTATIONS
        self.mutation = mutation
        self.types = Inference()
        self.issues: list[Issue] = []

    def check(self, parsed: Node, scope: Scope) -> Node:
        node = Node(parsed.kind, parsed.position, parsed.name, parsed.parts, parsed.value, parsed.member)
        node.type = _RULES[node.kind](self, node, scope)
        return node

    def _check_parts(self, node: Node, scope: Scope) -> tuple[Type, ...]:
        node.parts = tuple([self.check(part, scope) for part in node.parts])
        return tuple([part.type for part in node.parts])

    def _refuse(self, node: Node, message: str) -> Type:
        self.issues.append((node.position, message))
        return ERROR

    def _undeclared(self, node: Node) -> Type:
        return self._refuse(node, f"undeclared reference to '{node.name}' (in container '')")

    def _expect(self, node: Node, wanted: Type) -> bool:
        if fits := self.types.fits((wanted,), (node.type,)):
            return fits
        self._refuse(node, f"expected type '{wanted}' but found '{node.type}'")
        return False

    def check_literal(self, node: Node, scope: Scope) -> Type:
        return Type(kind_of(node.value))

    def check_name(self, node: Node, scope: Scope) -> Type:
        name = node.name.removeprefix(".")
        if name in scope:
            node.name = name
            return scope[name]
        if name in _TYPE_NAMES:
            node.value = TypeName(name)
            params = {"list": (DYN,), "map": (DYN, DYN), OPTIONAL: (DYN,)}.get(name, ())
            return Type("type", (Type(name, params),))
        return self._undeclared(node)

    def check_select(self, node: Node, scope: Scope) -> Type:
        if (name := node.dotted_name) in scope or name in _TYPE_NAMES:
            node.kind, node.name, node.parts = NAME, name, ()
            return self.check_name(node, scope)
        self._check_parts(node, scope)
        return self._field(node, node.name)

    def check_has(self, node: Node, scope: Scope) -> Type:
        self._check_parts(node, scope)
        self._field(node, node.name)
        return BOOL

    def _field(self, node: Node, name: str, *, optional: bool = False) -> Type:
        holder = self.types.resolve(node.parts[0].type)
        if holder.name == OPTIONAL:
            holder, optional = holder.params[0], True
        if holder.name == "map":
            found = holder.params[1]
        elif holder.fields is not None:
            known = holder.fields.get(name) or (name in RESERVED and holder.fields.get(f"__{name}__"))
            found = known or self._refuse(node, f"undefined field '{name}'")
        elif is_object(holder.name):
            found = DYN
        else:
            if not (holder.is_open or holder.is_variable):
                self._refuse(node, f"type '{holder}' does not support field selection")
            self.types.fits((DYN,), (holder,))
            found = DYN
        return optional_of(found) if optional else found

    def check_call(self, node: Node, scope: Scope) -> Type:
        qualified = f"{node.parts[0].dotted_name}.{node.name}" if node.member else node.name
        if self._knows(name := qualified.removeprefix(".")) and ("." in name or not node.member):
            node.name, node.member, node.parts = name, False, node.parts[node.member :]
        given = self._check_parts(node, scope)
        if node.name == "_?._":
            return self._field(node, node.parts[1].value, optional=True)
        if node.name in ("_&&_", "_||_"):
            return BOOL if all([self._expect(part, BOOL) for part in node.parts]) else ERROR  # noqa: C419 - both report
        return self._resolve(node, given) if self._knows(node.name) else self._undeclared(node)

    def _knows(self, function: str) -> bool:
        return function in FUNCTIONS and function not in self.withheld

    def _resolve(self, node: Node, given: tuple[Type, ...]) -> Type:
        results = []
        for overload in FUNCTIONS[node.name]:
            if overload.member != node.member:
                continue
            params, result = overload.params, overload.result
            if overload.generic:
                fresh: dict[str, Type] = {}
                params = tuple([self.types.instantiate(param, fresh) for param in params])
                result = self.types.instantiate(result, fresh)
            if self.types.fits(given, params):
                node.overloads += (overload,)
                results.append(self.types.resolve(result))
        if results:
            return results[0] if results.count(results[0]) == len(results) else DYN
        shown = [str(self.types.resolve(kind, finally_=True)) for kind in given]
        target = f"{shown.pop(0)}." if node.member else ""
        return self._refuse(
            node, f"found no matching overload for '{node.name}' applied to '{target}({', '.join(shown)})'"
        )

    def check_list(self, node: Node, scope: Scope) -> Type:
        self._check_parts(node, scope)
        return list_of(self._common_type(node, range(len(node.parts))))

    def check_map(self, node: Node, scope: Scope) -> Type:
        count = len(self._check_parts(node, scope))
        return map_of(self._common_type(node, range(0, count, 2)), self._common_type(node, range(1, count, 2)))

    def check_message(self, node: Node, scope: Scope) -> Type:
        kind = message_type(node.name.removeprefix(".")) if self.mutation else None
        if kind is None:
            node.parts = ()
            return self._undeclared(node)
        self._check_parts(node, scope)
        for index, field in enumerate(node.parts[::2]):
            given = self._entry_type(node, 2 * index + 1)
            wanted = DYN if kind.fields is None else kind.fields.get(field.value)
            if wanted is None:
                self._refuse(field, f"undefined field '{field.value}'")
            elif not self.types.fits((wanted,), (given,)):
                self._refuse(
                    field, f"expected type of field '{field.value}' is '{wanted}' but provided type is '{given}'"
                )
        return kind

    def _entry_type(self, node: Node, index: int) -> Type:
        kind = node.parts[index].type
        if index in node.value and kind.name == OPTIONAL:
            return kind.params[0]
        if index in node.value and kind not in (DYN, ANY):
            self._refuse(node.parts[index], f"expected type '{optional_of(kind)}' but found '{kind}'")
        return kind

    def _common_type(self, node: Node, indexes: range) -> Type:
        common = None
        for index in indexes:
            kind = self._entry_type(node, index)
            if common is not None:
                kind = more_general(common, kind) if self.types.fits((common,), (kind,)) else DYN
            common = kind
        return common or self.types.variable()

    def check_loop(self, node: Node, scope: Scope) -> Type:
        source, start = [self.check(part, scope) for part in node.parts[:2]]
        after = {**scope, node.name: start.type}
        inside = after | dict(zip(node.value, self._loop_variables(source, len(node.value)), strict=False))
        condition, step = [self.check(part, inside) for part in node.parts[2:4]]
        self._expect(step, start.type)
        result = self.check(node.parts[4], after)
        node.parts = (source, start, condition, step, result)
        return self.types.resolve(result.type)

    def _loop_variables(self, source: Node, count: int) -> tuple[Type, ...]:
        kind = self.types.resolve(source.type)
        if kind.name == "list":
            return (INT, *kind.params)[-count:]
        if kind.name == "map":
            return kind.params
        if kind.is_open or kind.is_variable:
            self.types.fits((DYN,), (kind,))
            return DYN, DYN
        why = f"expression of type '{kind}' cannot be range of a comprehension (must be list, map, or dynamic)"
        return (self._refuse(source, why),) * 2


_KINDS = (LITERAL, NAME, SELECT, HAS, CALL, LIST, MAP, MESSAGE, LOOP)
_RULES = {kind: getattr(_Checker, f"check_{kind}") for kind in _KINDS}
