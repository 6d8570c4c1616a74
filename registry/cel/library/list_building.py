"""Functions that make a new list: `slice`, `flatten`, `sort`, `sortBy`, `reverse`, `distinct` and `lists.range`."""

from collections.abc import Iterator
from typing import Any

from ..errors import EvalError
from ..functions import declare
from ..meter import Meter
from ..tree import SORT_BY
from ..values import ORDERED
from .lists import COMPARABLE
from .operators import contains

NEW_LIST_COST = 10


def comparison_factor(kind: str) -> float:
    """What each pair of items costs to a function that compares them all."""
    return 2.1 if kind in ("string", "bytes") else 2.0


def _pay(meter: Meter, cost: float, length: int) -> None:
    meter.spend(int(cost) + NEW_LIST_COST)
    meter.allot(8 * length)


def _pay_for_pairs(meter: Meter, items: list[Any]) -> None:
    factor = comparison_factor("string" if items and isinstance(items[0], str | bytes) else "")
    _pay(meter, len(items) ** 2 * factor, len(items))


def _slice(meter: Meter, items: list[Any], start: int, end: int) -> list[Any]:
    if start < 0 or end < 0:
        raise EvalError(f"cannot slice({start}, {end}), negative indexes not supported")
    if start > end:
        raise EvalError(f"cannot slice({start}, {end}), start index must be less than or equal to end index")
    if end > len(items):
        raise EvalError(f"cannot slice({start}, {end}), list is length {len(items)}")
    _pay(meter, end - start, end - start)
    return items[start:end]


def _flatten(meter: Meter, items: list[Any], depth: int = 1) -> list[Any]:
    if depth < 0:
        raise EvalError("level must be non-negative")
    _pay(meter, len(items) * depth, 0)
    return list(_leaves(meter, items, depth))


def _leaves(meter: Meter, items: list[Any], depth: int) -> Iterator[Any]:
    meter.allot(64 + 8 * len(items))
    for item in items:
        if depth and isinstance(item, list):
            yield from _leaves(meter, item, depth - 1)
        else:
            yield item


def _sort_by(meter: Meter, items: list[Any], keys: list[Any]) -> list[Any]:
    _pay_for_pairs(meter, keys)
    if keys and type(keys[0]) not in ORDERED:
        raise EvalError("list elements must be comparable")
    if len(set(map(type, keys))) > 1:
        raise EvalError("list elements must have the same type")
    return [item for _, item in sorted(zip(keys, items, strict=True), key=lambda pair: pair[0])]


def _sort(meter: Meter, items: list[Any]) -> list[Any]:
    return _sort_by(meter, items, items)


def _range(meter: Meter, count: int) -> list[int]:
    _pay(meter, max(count, 0), 4 * max(count, 0))
    return list(range(count))


def _reverse(meter: Meter, items: list[Any]) -> list[Any]:
    _pay(meter, len(items), len(items))
    return items[::-1]


def _distinct(meter: Meter, items: list[Any]) -> list[Any]:
    _pay_for_pairs(meter, items)
    kept: list[Any] = []
    for item in items:
        if not contains(meter, item, kept):
            kept.append(item)
    return kept


OVERLOADS = [
    declare("list(A) .slice(int, int) -> list(A)", _slice, metered=True),
    declare("list(list(A)) .flatten() -> list(A)", _flatten, metered=True),
    declare("list(dyn) .flatten(int) -> list(dyn)", _flatten, metered=True),
    *(declare(f"list({kind}) .sort() -> list({kind})", _sort, metered=True) for kind in COMPARABLE),
    *(declare(f"list(A) .{SORT_BY}(list({kind})) -> list(A)", _sort_by, metered=True) for kind in COMPARABLE),
    declare("lists.range(int) -> list(int)", _range, metered=True),
    declare("list(A) .reverse() -> list(A)", _reverse, metered=True),
    declare("list(A) .distinct() -> list(A)", _distinct, metered=True),
]
