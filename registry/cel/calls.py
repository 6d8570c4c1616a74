"""Calling a function: choosing its overload, and paying for it."""

from collections.abc import Callable, Sequence
from typing import Any

from ..gocompat.text import plain
from .errors import EvalError, no_overload
from .functions import Overload
from .meter import Meter
from .steps import Run
from .values import kind_of, size_of


def call(overloads: Sequence[Overload], arguments: Sequence[Run]) -> Run:
    """The overload is chosen by the values, since dyn and null can turn up anywhere, and then remembered."""
    chosen: dict[tuple[type, ...], Callable[..., Any]] = {}

    def choose(*values: Any) -> Callable[..., Any]:
        found = chosen[tuple(map(type, values))] = _priced(_choose(overloads, values))
        return found

    def unary(meter: Meter) -> Any:
        value = first(meter)
        return (chosen.get((type(value),)) or choose(value))(meter, value)

    def binary(meter: Meter) -> Any:
        left, right = first(meter), second(meter)
        return (chosen.get((type(left), type(right))) or choose(left, right))(meter, left, right)

    def general(meter: Meter) -> Any:
        values = [argument(meter) for argument in arguments]
        return (chosen.get(tuple(map(type, values))) or choose(*values))(meter, *values)

    if len(arguments) not in (1, 2):
        return general
    first, second = arguments[0], arguments[-1]
    return unary if len(arguments) == 1 else binary


def _choose(overloads: Sequence[Overload], values: Sequence[Any]) -> Overload:
    name, kinds = overloads[0].name, [kind_of(value) for value in values]
    for overload in overloads:
        if overload.accepts(kinds) or (name in ("_[_]", "_[?_]") and overload.params[0].name == kinds[0]):
            return overload
    if name == "_[_]":
        raise EvalError(f"no such key: {plain(values[1])}")
    if name == "size" or (name[0] == "_" and values[0] is None):
        raise EvalError(f"no such overload: {name}")
    if name[0] in "_!-@" or name in ("contains", "startsWith", "endsWith", "matches"):
        raise no_overload()
    raise EvalError(f"no such overload: {name}({', '.join(kinds)})")


def _priced(overload: Overload) -> Callable[..., Any]:
    """The overload as a function of the Meter and the arguments. The first unit of its cost is paid already."""
    run, cost, metered = overload.run, overload.cost, overload.metered
    assert run
    if cost is None:
        return run if metered else lambda meter, *values: run(*values)

    def priced(meter: Meter, *values: Any) -> Any:
        meter.spend(cost(*map(size_of, values)) - 1, 50)
        return run(meter, *values) if metered else run(*values)

    return priced
