"""Functions on lists, and on lists taken as sets."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import Any

from ..errors import EvalError, no_overload
from ..functions import Overload, declare
from ..meter import Meter
from ..values import Duration, Uint, checked_int, checked_uint, compare, equal
from .operators import contains

COMPARABLE = ("int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes")
_ZEROS = {"int": 0, "uint": Uint(0), "double": 0.0, "duration": Duration(0)}


def _traversal(signature: str, run: Callable[..., Any]) -> Overload:
    def paid(meter: Meter, items: list[Any], *more: Any) -> Any:
        meter.spend(sum(len(item) // 10 if isinstance(item, str | bytes) else 1 for item in items), 5 * len(items))
        return run(meter, items, *more)

    return declare(signature, paid, metered=True)


def _is_sorted(meter: Meter, items: list[Any]) -> bool:
    return all(compare(*pair) <= 0 for pair in pairwise(items))


def _extreme(pick: Callable[..., Any], meter: Meter, items: list[Any]) -> Any:
    if not items:
        raise EvalError(f"{pick.__name__} called on empty list")
    return pick(items, key=cmp_to_key(compare))


def _sum(zero: Any, meter: Meter, items: list[Any]) -> Any:
    kinds = set(map(type, items))
    if kinds == {Duration}:
        return Duration(checked_int(sum(item.nanos for item in items)))
    if kinds == {int}:
        return checked_int(sum(items))
    if kinds == {Uint}:
        return checked_uint(sum(items))
    if not kinds <= {float}:
        raise no_overload()
    return sum(items, zero if not items else 0.0)


def _position(order: Callable[[range], Iterable[int]], meter: Meter, items: list[Any], wanted: Any) -> int:
    return next((index for index in order(range(len(items))) if equal(meter, items[index], wanted)), -1)


def _includes(meter: Meter, items: list[Any], others: list[Any]) -> bool:
    return all(contains(meter, other, items) for other in others)


def _intersects(meter: Meter, items: list[Any], others: list[Any]) -> bool:
    return any(contains(meter, other, items) for other in others)


def _equivalent(meter: Meter, items: list[Any], others: list[Any]) -> bool:
    return _includes(meter, items, others) and _includes(meter, others, items)


def _of_sets(name: str, run: Callable[..., bool], passes: int) -> Overload:
    signature = f"sets.{name}(list(A), list(A)) -> bool"
    return declare(signature, run, metered=True, cost=lambda one, other: 1 + one * other * passes)


OVERLOADS = [
    *(_traversal(f"list({kind}) .isSorted() -> bool", _is_sorted) for kind in COMPARABLE),
    *(_traversal(f"list({kind}) .min() -> {kind}", partial(_extreme, min)) for kind in COMPARABLE),
    *(_traversal(f"list({kind}) .max() -> {kind}", partial(_extreme, max)) for kind in COMPARABLE),
    *(_traversal(f"list({kind}) .sum() -> {kind}", partial(_sum, zero)) for kind, zero in _ZEROS.items()),
    _traversal("list(A) .indexOf(A) -> int", partial(_position, iter)),
    _traversal("list(A) .lastIndexOf(A) -> int", partial(_position, reversed)),
    _of_sets("contains", _includes, 1),
    _of_sets("intersects", _intersects, 1),
    _of_sets("equivalent", _equivalent, 2),
]
