"""Optional values."""

from typing import Any

from ..errors import EvalError, no_overload
from ..functions import declare
from ..meter import Meter
from ..values import ABSENT, NOTHING, Duration, Maybe, plain_map


def _value(maybe: Maybe) -> Any:
    if maybe.value is ABSENT:
        raise EvalError("optional.none() dereference")
    return maybe.value


def _unless_zero(value: Any) -> Maybe:
    is_zero = value == Duration(0) or not (plain_map(value) if isinstance(value, dict) else value)
    return NOTHING if is_zero else Maybe(value)


def _present(meter: Meter, items: list[Any]) -> list[Any]:
    meter.allot(64 * len(items))
    if any(type(item) is not Maybe for item in items):
        raise no_overload()
    return [item.value for item in items if item.value is not ABSENT]


OVERLOADS = [
    declare("optional.of(A) -> optional(A)", Maybe),
    declare("optional.ofNonZeroValue(A) -> optional(A)", _unless_zero),
    declare("optional.none() -> optional(A)", Maybe),
    declare("optional(A) .hasValue() -> bool", lambda maybe: maybe.value is not ABSENT),
    declare("optional(A) .value() -> A", _value),
    declare("optional(A) .or(optional(A)) -> optional(A)"),
    declare("optional(A) .orValue(A) -> A"),
    declare("list(A) .first() -> optional(A)", lambda items: Maybe(*items[:1])),
    declare("list(A) .last() -> optional(A)", lambda items: Maybe(*items[-1:])),
    declare("optional.unwrap(list(optional(A))) -> list(A)", _present, metered=True),
    declare("list(optional(A)) .unwrapOpt() -> list(A)", _present, metered=True),
]
