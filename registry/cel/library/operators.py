"""Arithmetic, order, size, membership and indexing. Logic and equality are steps of their own."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ...gocompat.text import plain
from ..errors import EvalError
from ..functions import Overload, declare
from ..meter import Meter, tenth
from ..values import (
    ABSENT,
    NOTHING,
    NUMBERS,
    Maybe,
    Unordered,
    checked_int,
    checked_uint,
    compare,
    equal,
    find,
    kind_of,
    plain_map,
)

_NUMERIC = ("int", "uint", "double")
_ORDERS = {"_<_": operator.lt, "_<=_": operator.le, "_>_": operator.gt, "_>=_": operator.ge}


def _divide(left: int, right: int) -> int:
    if not right:
        raise EvalError("division by zero")
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


def _remainder(left: int, right: int) -> int:
    if not right:
        raise EvalError("modulus by zero")
    return left - right * checked_int(_divide(left, right)) if left < 0 or right < 0 else left % right


def _divide_doubles(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _arithmetic(name: str, operate: Callable[[Any, Any], Any]) -> Iterator[Overload]:
    yield declare(f"{name}(int, int) -> int", lambda left, right: checked_int(operate(left, right)))
    yield declare(f"{name}(uint, uint) -> uint", lambda left, right: checked_uint(operate(left, right)))
    if operate is not _remainder:
        yield declare(f"{name}(double, double) -> double", _divide_doubles if operate is _divide else operate)


def _comparison_cost(left: int, right: int) -> int:
    return tenth(min(left, right))


def _order(name: str, holds: Callable[[Any, Any], bool]) -> Iterator[Overload]:
    for kind in ("int", "uint", "bool", "timestamp", "duration"):
        yield declare(f"{name}({kind}, {kind}) -> bool", holds)
    for kind in ("string", "bytes"):
        yield declare(f"{name}({kind}, {kind}) -> bool", holds, cost=_comparison_cost)
    for one, other in ((one, other) for one in _NUMERIC for other in _NUMERIC if one != other or one == "double"):
        yield declare(f"{name}({one}, {other}) -> bool", lambda left, right: holds(compare(left, right), 0))


def _join(meter: Meter, left: Any, right: Any) -> Any:
    meter.allot((len(left) + len(right)) * (8 if isinstance(left, list) else 1))
    if not isinstance(left, Unordered):
        return left + right
    meter.spend(0, 10 * (len(left) + len(right)))
    return Unordered(list({left.identity(item): item for item in left + right}.values()), left.keys)


def _position(index: Any) -> int:
    if type(index) not in NUMBERS:
        raise EvalError(f"unsupported index type '{kind_of(index)}' in list")
    if isinstance(index, float) and not index.is_integer():
        raise EvalError(f"unsupported index value {plain(index)} in list")
    return int(index)


def _look_up(holder: Any, key: Any) -> Maybe:
    if type(holder) is Maybe:
        holder = holder.value
    if isinstance(holder, list):
        return Maybe(holder[int(key)]) if 0 <= _position(key) < len(holder) else NOTHING
    return Maybe(find(holder, key)) if isinstance(holder, dict) else NOTHING


def _index(holder: Any, key: Any) -> Any:
    value = _look_up(holder, key).value
    if value is ABSENT:
        shown = plain(key) if isinstance(key, str | int | float) else kind_of(key)
        raise EvalError(f"{'index out of bounds' if isinstance(holder, list) else 'no such key'}: {shown}")
    return value


def contains(meter: Meter, item: Any, items: list[Any]) -> bool:
    return item in items if type(item) is str else any(equal(meter, item, other) for other in items)


def _insert(meter: Meter, target: dict[Any, Any], entries: dict[Any, Any]) -> dict[Any, Any]:
    """`target` is the accumulator of a loop, which nothing else can see."""
    meter.allot(64 * len(entries))
    for key, value in plain_map(entries).items():
        if key in target:
            raise EvalError(f"insert failed: key {plain(key)} already exists")
        target[key] = value
    return target


def _size(value: Any) -> int:
    return len(plain_map(value) if isinstance(value, dict) else value)


_SIZED = ("string", "bytes", "list(A)", "map(A, B)")
_OPERATIONS = {"_+_": operator.add, "_-_": operator.sub, "_*_": operator.mul, "_/_": _divide, "_%_": _remainder}
OVERLOADS = [
    *(overload for name, operate in _OPERATIONS.items() for overload in _arithmetic(name, operate)),
    *(overload for name, holds in _ORDERS.items() for overload in _order(name, holds)),
    *(
        declare(
            f"_+_({kind}, {kind}) -> {kind}", _join, metered=True, cost=lambda a, b: tenth(a + b), size=operator.add
        )
        for kind in ("string", "bytes")
    ),
    declare("_+_(list(A), list(A)) -> list(A)", _join, metered=True, size=operator.add),
    declare("-_(int) -> int", lambda number: checked_int(-number)),
    declare("-_(double) -> double", operator.neg),
    declare("!_(bool) -> bool", operator.not_),
    *(declare(f"size({kind}) -> int", _size) for kind in _SIZED),
    *(declare(f"{kind} .size() -> int", _size) for kind in _SIZED),
    declare("@in(A, list(A)) -> bool", contains, metered=True, cost=lambda item, items: items),
    declare("@in(A, map(A, B)) -> bool", lambda key, holder: find(holder, key) is not ABSENT),
    declare("_[_](list(A), int) -> A", _index),
    declare("_[_](map(A, B), A) -> B", _index),
    declare("_[_](optional(list(A)), int) -> optional(A)", _look_up),
    declare("_[_](optional(map(A, B)), A) -> optional(B)", _look_up),
    *(declare(f"_[?_]({kind}, int) -> optional(A)", _look_up) for kind in ("list(A)", "optional(list(A))")),
    *(declare(f"_[?_]({kind}, A) -> optional(B)", _look_up) for kind in ("map(A, B)", "optional(map(A, B))")),
    declare("cel.@mapInsert(map(A, B), map(A, B)) -> map(A, B)", _insert, metered=True),
    declare("cel.@mapInsert(map(A, B), A, B) -> map(A, B)", lambda m, to, k, v: _insert(m, to, {k: v}), metered=True),
    *(declare(f"{name}(A, A) -> bool", cost=_comparison_cost) for name in ("_==_", "_!=_")),
    declare("_?_:_(bool, A, A) -> A"),
    declare("@not_strictly_false(bool) -> bool"),
]
