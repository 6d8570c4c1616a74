"""The pieces that an expression runs as: closures that take the Meter and return a value."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .errors import EvalError, no_overload
from .meter import Meter, tenth
from .values import ABSENT, NOTHING, ORDERED, Lazy, Maybe, equal, find, size_of

Run = Callable[[Meter], Any]


class Step(NamedTuple):
    run: Run
    cost: int = 0  # what it costs on any input. Whoever may skip it pays that, so most closures count nothing.
    constant: bool = False


def constant(value: Any) -> Step:
    return Step(lambda meter: value, constant=True)


def select(holder: Run, name: str) -> Run:
    def run(meter: Meter) -> Any:
        value = holder(meter)
        try:
            return value[name]
        except (KeyError, TypeError):
            if type(value) is Maybe:
                return select_optional(value, name)
            raise EvalError(f"no such key: {name}") from None

    return run


def select_optional(holder: Any, name: str) -> Maybe:
    if type(holder) is Maybe:
        holder = holder.value
    return Maybe(find(holder, name)) if isinstance(holder, dict) else NOTHING


def has(holder: Run, name: str) -> Run:
    def run(meter: Meter) -> bool:
        value = holder(meter)
        if isinstance(value, Lazy):
            return value.has(name)
        return name in value if type(value) is dict else select_optional(value, name).value is not ABSENT

    return run


def logic(first: Run, second: Step, decisive: bool) -> Run:
    """`||` if `decisive` is true, else `&&`: either side can decide, even if the other fails."""
    then, cost, neutral = second.run, second.cost, not decisive

    def run(meter: Meter) -> Any:
        try:
            left = first(meter)
        except EvalError as error:
            left = error
        if left is decisive:
            return decisive
        meter.cost += cost
        try:
            right = then(meter)
        except EvalError as error:
            right = error
        if right is decisive:
            return decisive
        if left is neutral and right is neutral:
            return neutral
        fault = right if left is neutral else left
        raise fault if isinstance(fault, EvalError) else no_overload()

    return run


def choice(condition: Run, yes: Step, no: Step) -> Run:
    def run(meter: Meter) -> Any:
        value = condition(meter)
        if type(value) is not bool:
            raise no_overload()
        taken, cost, _ = yes if value else no
        meter.cost += cost
        return taken(meter)

    return run


def fallback(first: Run, second: Step, *, unwrap: bool) -> Run:
    """`orValue` if `unwrap`, else `or`."""

    def run(meter: Meter) -> Any:
        value = first(meter)
        if type(value) is not Maybe:
            raise no_overload()
        if value.value is not ABSENT:
            return value.value if unwrap else value
        meter.cost += second.cost
        return second.run(meter)

    return run


def equality(first: Run, second: Run, wanted: bool) -> Run:
    def run(meter: Meter) -> bool:
        left, right = first(meter), second(meter)
        if type(left) is str is type(right):
            if len(left) > 10 and len(right) > 10:
                meter.spend(tenth(min(len(left), len(right))) - 1)
            return (left == right) is wanted
        if type(left) is int is type(right):
            return (left == right) is wanted
        meter.spend(tenth(min(size_of(left), size_of(right))) - 1)
        return equal(meter, left, right) is wanted

    return run


def membership(item: Run, scalars: list[Any]) -> Run:
    known = frozenset((scalar, type(scalar) is bool) for scalar in scalars)

    def run(meter: Meter) -> bool:
        value = item(meter)
        return type(value) in ORDERED and (value, type(value) is bool) in known

    return run
