"""How a function is declared: its signature, its code and its price."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .errors import EvalError
from .types import DURATION, OPTIONAL, TIMESTAMP, Type

# Each is given the sizes of the arguments: actual ones at run time, the largest possible ones for an estimate.
Formula = Callable[..., int]

_SIGNATURE = re.compile(r"(?:(?P<target>\S+(?:, \S+)?) \.)?(?P<name>[^(]+)\((?P<params>.*)\) -> (?P<result>.+)")
_ALIASES = {"A": "_A", "B": "_B", "optional": OPTIONAL, "timestamp": TIMESTAMP.name, "duration": DURATION.name}


@dataclass(frozen=True, slots=True)
class Overload:
    name: str
    member: bool
    params: tuple[Type, ...]  # a member's target is the first
    result: Type
    run: Callable[..., Any] | None  # None for an operator that is a step of its own
    generic: bool
    metered: bool  # `run` takes the Meter before its arguments
    cost: Formula | None  # without one, a call costs 1
    size: Formula | None  # of the result

    def accepts(self, kinds: Iterable[str]) -> bool:
        pairs = zip(self.params, kinds, strict=True)
        return all(param.name == kind or param.is_variable or param.is_open for param, kind in pairs)


def declare(
    signature: str,
    run: Callable[..., Any] | None = None,
    *,
    metered: bool = False,
    cost: Formula | None = None,
    size: Formula | None = None,
) -> Overload:
    """A signature reads `size(list(A)) -> int`, or for a member `list(A) .size() -> int`. A and B are any type."""
    parts = _SIGNATURE.fullmatch(signature)
    assert parts, signature
    params, (result,) = _types(f"{parts['target'] or ''},{parts['params']}"), _types(parts["result"])
    generic = re.search(r"\b[AB]\b", signature) is not None
    return Overload(parts["name"], bool(parts["target"]), params, result, run, generic, metered, cost, size)


def _types(text: str) -> tuple[Type, ...]:
    levels: list[list[Type]] = [[]]
    for token in re.findall(r"[\w.]+|[()]", text):
        if token == "(":
            levels.append([])
        elif token == ")":
            params = tuple(levels.pop())
            levels[-1].append(Type(levels[-1].pop().name, params))
        else:
            levels[-1].append(Type(_ALIASES.get(token, token)))
    return tuple(levels[0])


def succeeds(parse: Callable[..., Any]) -> Callable[..., bool]:
    """`isIP` from `ip`, and so on."""

    def run(*arguments: Any) -> bool:
        try:
            parse(*arguments)
        except EvalError:
            return False
        return True

    return run


def comparisons(kind: str) -> list[Overload]:
    """For a type whose values have an order in Python."""
    return [
        declare(f"{kind} .isLessThan({kind}) -> bool", operator.lt),
        declare(f"{kind} .isGreaterThan({kind}) -> bool", operator.gt),
        declare(f"{kind} .compareTo({kind}) -> int", lambda left, right: (left > right) - (left < right)),
    ]
