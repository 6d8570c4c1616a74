"""The most that an expression can cost, by Kubernetes' reckoning, which decides whether it may be stored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from .functions import Overload
from .library import list_building
from .meter import tenth
from .planner import LIST_COST, MAP_COST
from .recursion import however_deep
from .tree import CALL, HAS, LIST, LITERAL, MAP, NAME, SELECT, SORT_BY, Node
from .types import ANY, BOOL, BYTES, DOUBLE, DURATION, INT, OPTIONAL, STRING, TIMESTAMP, UINT, Type
from .values import size_of

UNBOUNDED = 2**64 - 1
_SCALARS = (BOOL, INT, UINT, DOUBLE, DURATION, TIMESTAMP)
_TRAVERSALS = ("isSorted", "sum", "min", "max", "indexOf", "lastIndexOf")
_CHEAP_TO_COMPARE = ("net.IP", "net.CIDR", "kubernetes.Quantity", "kubernetes.Semver")


@dataclass(slots=True)
class _Bounds:
    """What is known about a node."""

    cost: int = 0
    size: int | None = None
    path: tuple[str, ...] = ()  # its place in the schema. The first step is taken for the root, whatever it is.
    entries: tuple[int, int] | None = None  # the sizes of its keys and its values, if the expression built it

    @property
    def most(self) -> int:
        return UNBOUNDED if self.size is None else self.size


_Scope = Mapping[str, _Bounds]


@however_deep
def estimate_cost(tree: Node, root: Type) -> int:
    return _Estimator(root).visit(tree, {}).cost


class _Estimator:
    def __init__(self, root: Type) -> None:
        self._root = root

    def visit(self, node: Node, scope: _Scope) -> _Bounds:
        found = self._bounds(node, scope)
        if found.size is None:
            found.size = self._declared_size(found.path)
        if found.size is None and _is_scalar(node.type):
            found.size = 1
        if found.size is None and node.kind == NAME and node.name in scope:
            found.size = scope[node.name].size
        found.cost, found.size = min(found.cost, UNBOUNDED), found.size and min(found.size, UNBOUNDED)
        return found

    def _declared_size(self, path: tuple[str, ...]) -> int | None:
        kind: Type | None = self._root if path else None
        for step in path[1:]:
            if kind is None:
                break
            if step in ("@items", "@values") or (kind.name == "map" and kind.params[1] == ANY and step != "@keys"):
                kind = kind.params[-1] if kind.params else None
            elif step == "@keys":
                kind = kind.params[0] if kind.name == "map" else None
            else:
                kind = kind.fields.get(step) if kind.fields is not None else None
        return kind.bound if kind else None

    def _bounds(self, node: Node, scope: _Scope) -> _Bounds:
        if node.kind == LITERAL:
            return _Bounds(0, size_of(node.value))
        if node.kind == NAME:
            local = scope.get(node.name)
            return _Bounds(1, None, local.path, local.entries) if local else _Bounds(1, None, (node.name,))
        if node.kind not in (SELECT, HAS, LIST, MAP, CALL):
            return self._loop(node, scope)
        parts = [self.visit(part, scope) for part in node.parts]
        cost, sizes = sum(part.cost for part in parts), [part.most for part in parts]
        if node.kind == SELECT:
            holder = node.parts[0].type
            return _Bounds(
                cost + (holder.name == "map" or holder.fields is not None), None, (*parts[0].path, node.name)
            )
        if node.kind == LIST:
            return _Bounds(cost + LIST_COST, len(parts), entries=(1, max(sizes, default=0)))
        if node.kind == MAP:
            entries = max(sizes[::2], default=0), max(sizes[1::2], default=0)
            return _Bounds(cost + MAP_COST, len(parts) // 2, entries=entries)
        return _Bounds(cost) if node.kind == HAS else self._call(node, parts, cost)

    def _call(self, node: Node, parts: list[_Bounds], cost: int) -> _Bounds:
        match node.name:
            case "_&&_" | "_||_":
                return _Bounds(cost)
            case "dyn":
                return _Bounds(cost + 1, parts[0].size, entries=parts[0].entries)
            case "_?_:_":
                test, yes, no = parts
                return _Bounds(test.cost + max(yes.cost, no.cost), max(yes.most, no.most), (), _either(yes, no))
            case "_==_" if node.parts[0].type == node.parts[1].type and node.parts[0].type.name in _CHEAP_TO_COMPARE:
                return _Bounds(cost + 1)
            case "_[_]" if holders := [o.params[0].name for o in node.overloads if o.params[0].name != OPTIONAL]:
                step, entries = "@items" if holders[-1] == "list" else "@values", parts[0].entries
                return _Bounds(cost + 1, entries[1] if entries else None, (*parts[0].path, step))
        prices = [self._price(node, overload, parts) for overload in node.overloads] or [(1, None)]
        size = max((size for _, size in prices if size is not None), default=None)
        entries = _either(*parts) if node.name == "_+_" else None
        return _Bounds(cost + max(price for price, _ in prices), size, (), entries)

    def _price(self, node: Node, overload: Overload, parts: list[_Bounds]) -> tuple[int, int | None]:
        """The cost of a call and the size of its result. Some need more than their arguments' sizes for that."""
        sizes = [part.most for part in parts]
        cost = overload.cost(*sizes) if overload.cost else 1
        if node.name in _TRAVERSALS:
            items = node.parts[0].type.params
            per_item = 1 + (tenth(self._item_size(parts[0])) if items and items[0] in (STRING, BYTES) else 0)
            return sizes[0] * per_item if items else tenth(sizes[0]), None
        if node.name == "join":
            items_size = sizes[0] * self._item_size(parts[0]) if node.parts[0].type.params else 0
            size = min(items_size + sum(sizes[1:]) * max(sizes[0] - 1, 0), UNBOUNDED)
            return tenth(size), size
        if overload in list_building.OVERLOADS:
            factor, size = _new_list(node, overload, sizes)
            return math.ceil(size * factor) + 1 + list_building.NEW_LIST_COST, size
        if node.name == "replace":
            return cost, _replaced_size(sizes[0], sizes[1] if node.parts[1].kind == LITERAL else 0, sizes[2])
        if node.name == "split" and len(parts) == 3 and node.parts[2].kind == LITERAL:
            return cost, node.parts[2].value % 2**64
        return cost, overload.size(*sizes) if overload.size else None

    def _item_size(self, items: _Bounds) -> int:
        size = self._declared_size((*items.path, "@items")) if items.path else None
        return UNBOUNDED if size is None else size

    def _loop(self, node: Node, scope: _Scope) -> _Bounds:
        source, start = [self.visit(part, scope) for part in node.parts[:2]]
        after = {**scope, node.name: start}
        result = self.visit(node.parts[4], after)
        cost = source.cost + start.cost + result.cost
        if node.is_binding:
            return _Bounds(cost, result.size, entries=result.entries)
        is_list, paired = node.parts[0].type.name == "list", len(node.value) == 2
        key_size, value_size = source.entries or (None, None)
        key = _Bounds(0, key_size, (*source.path, "@indices" if is_list else "@keys"))
        value = _Bounds(0, value_size, (*source.path, "@items" if is_list else "@values"))
        inside = after | dict(zip(node.value, (value,) if is_list and not paired else (key, value), strict=False))
        condition, step = [self.visit(part, inside) for part in node.parts[2:4]]
        cost += source.most * (condition.cost + step.cost)
        if node.parts[1].kind == LITERAL:
            return _Bounds(cost, start.size)
        return _Bounds(cost, source.most, entries=step.entries)


def _is_scalar(kind: Type) -> bool:
    return kind in _SCALARS or (kind.name == OPTIONAL and _is_scalar(kind.params[0]))


def _either(left: _Bounds, right: _Bounds) -> tuple[int, int] | None:
    if left.entries is None or right.entries is None:
        return None
    return max(left.entries[0], right.entries[0]), max(left.entries[1], right.entries[1])


def _new_list(node: Node, overload: Overload, sizes: list[int]) -> tuple[float, int]:
    """The cost of each item of the result, and their number. A list that is sorted counts as its pairs."""

    def number(index: int, otherwise: int) -> int:
        return max(node.parts[index].value, 0) if node.parts[index].kind == LITERAL else otherwise

    if node.name == "slice":
        return 1, (number(2, sizes[0]) - number(1, 0)) % 2**64
    if node.name == "lists.range":
        return 1, number(0, UNBOUNDED)
    if node.name in ("sort", SORT_BY, "distinct"):
        return list_building.comparison_factor(overload.params[-1].params[0].name), min(sizes[-1] ** 2, UNBOUNDED)
    return number(1, UNBOUNDED) if len(sizes) == 2 else 1, sizes[0]


def _replaced_size(text: int, shortest_old: int, new: int) -> int:
    if shortest_old == 0:
        return (text + 1) * new + text
    return text if new <= shortest_old else -(-text // shortest_old) * new
