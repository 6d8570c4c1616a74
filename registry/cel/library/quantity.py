"""`quantity('1Gi')`."""

import math
import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

from ...meta.quantity import Quantity
from ..errors import EvalError
from ..functions import comparisons, declare, succeeds
from ..meter import tenth

_PARTS = re.compile(r"[-+]?0*([0-9]*)\.?([0-9]*)(.*)")


@dataclass(frozen=True, order=True, slots=True)
class _Amount:
    kind: ClassVar = "kubernetes.Quantity"
    exact: Fraction
    whole: bool = field(compare=False)  # Go goes by how it was written: `1000m` and `1.5Gi` are no integers

    @property
    def is_integer(self) -> bool:
        return self.whole and -(2**63) <= self.exact < 2**63


def parse_quantity(text: str) -> _Amount:
    try:
        quantity = Quantity.parse(text)
    except ValueError as error:
        raise EvalError(str(error)) from None
    parts = _PARTS.fullmatch(text)
    assert parts
    digits, fraction, suffix = parts.groups()
    unit = Quantity.parse(f"1{suffix}").exact
    if suffix.endswith("i"):
        return _Amount(quantity.exact, not fraction and max(len(digits), 1) + 3 * round(math.log(unit, 1024)) < 15)
    return _Amount(quantity.exact, len(digits + fraction) <= 18 and unit >= 10 ** len(fraction))


def _as_integer(amount: _Amount) -> int:
    if not amount.is_integer:
        raise EvalError("cannot convert value to integer")
    return int(amount.exact)


def _as_double(amount: _Amount) -> float:
    return float(amount.exact) if abs(amount.exact) < 1e308 else math.inf if amount.exact > 0 else -math.inf


def _add(amount: _Amount, other: _Amount | int, sign: int = 1) -> _Amount:
    if isinstance(other, int):
        other = _Amount(Fraction(other), True)
    return _Amount(amount.exact + sign * other.exact, amount.whole and other.whole)


_Q = _Amount.kind
OVERLOADS = [
    declare(f"quantity(string) -> {_Q}", parse_quantity, cost=tenth),
    declare("isQuantity(string) -> bool", succeeds(parse_quantity), cost=tenth),
    declare(f"sign({_Q}) -> int", lambda amount: (amount.exact > 0) - (amount.exact < 0)),
    declare(f"{_Q} .isInteger() -> bool", lambda amount: amount.is_integer),
    declare(f"{_Q} .asInteger() -> int", _as_integer),
    declare(f"{_Q} .asApproximateFloat() -> double", _as_double),
    *(declare(f"{_Q} .add({other}) -> {_Q}", _add) for other in (_Q, "int")),
    *(declare(f"{_Q} .sub({other}) -> {_Q}", lambda left, right: _add(left, right, -1)) for other in (_Q, "int")),
    *comparisons(_Q),
]
