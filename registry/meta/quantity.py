"""Amounts such as `100m` and `1.5Gi`: exact to a billionth, and printed as Kubernetes prints them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar, Literal

from .memo import remember

Format = Literal["DecimalSI", "BinarySI", "DecimalExponent"]

MALFORMED = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
BAD_NUMBER = "unable to parse numeric part of quantity"
BAD_SUFFIX = "unable to parse quantity's suffix"
# Longer numbers are refused. A larger exponent is printed as it was written, but counts as this one.
MAX_DIGITS = 1000

_ONE, _MILLI = 10**9, 10**6
_MAX_BINARY = (2**63 - 1) * _ONE
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_DECIMAL_SUFFIXES = {power: suffix for suffix, power in _DECIMAL.items()}
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_SYNTAX = re.compile(r"([+-]?+)([0-9]*+)(?:\.([0-9]*+))?+([eEinumkKMGTP]*+[-+]?+[0-9]*+)")
_USUAL = re.compile(r"([1-9][0-9]{0,5})(m|[MG]i|)")
_USUAL_UNITS: dict[str, tuple[int, int, Format]] = {
    "m": (_MILLI, 1000, "DecimalSI"),
    "": (_ONE, 1000, "DecimalSI"),
    "Mi": (2**20 * _ONE, 1024, "BinarySI"),
    "Gi": (2**30 * _ONE, 1024, "BinarySI"),
}
_EXPONENT = re.compile(r"[eE]([-+]?)0*+([0-9]{0,19})(?<=[0-9])")


@dataclass(frozen=True, order=True, slots=True)
class Quantity:
    """Quantities compare by amount alone: `1Ki` equals `1024`."""

    nanos: int = 0
    format: Format = field(default="DecimalSI", compare=False)
    _text: str = field(default="", compare=False, repr=False)
    parse: ClassVar[Callable[[str], "Quantity"]]  # raises ValueError

    @staticmethod
    def from_int(value: int, format: Format = "DecimalSI") -> "Quantity":
        return Quantity(value * _ONE, format)

    @staticmethod
    def from_milli(value: int, format: Format = "DecimalSI") -> "Quantity":
        return Quantity(value * _MILLI, format)

    @property
    def sign(self) -> int:
        return (self.nanos > 0) - (self.nanos < 0)

    @property
    def value(self) -> int:
        """Whole units, rounded away from zero."""
        return _divide_away(self.nanos, _ONE)

    @property
    def milli_value(self) -> int:
        return _divide_away(self.nanos, _MILLI)

    @property
    def exact(self) -> Fraction:
        return Fraction(self.nanos, _ONE)

    @property
    def is_whole(self) -> bool:
        """Once it is rounded to thousandths."""
        return not self.nanos % _ONE or not self.milli_value % 1000

    def round_up_to_milli(self) -> "Quantity":
        return Quantity.from_milli(self.milli_value, self.format) if self.nanos % _MILLI else self

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity(self.nanos + other.nanos, self.format if self.nanos else other.format)

    def __sub__(self, other: "Quantity") -> "Quantity":
        return self + -other

    def __neg__(self) -> "Quantity":
        return self * -1

    def __mul__(self, factor: int) -> "Quantity":
        return Quantity(self.nanos * factor, self.format)

    __rmul__ = __mul__

    def __str__(self) -> str:
        return self._text or _canonical(self.nanos, self.format)


def _divide_away(amount: int, unit: int) -> int:
    return amount // unit if amount < 0 else -(-amount // unit)


def _canonical(nanos: int, format: Format) -> str:
    """The largest suffix that needs no fraction."""
    if not nanos:
        return "0"
    if format != "BinarySI" or nanos % _ONE or abs(nanos) < 1024 * _ONE:
        return _decimal_text(nanos, -9, format)
    amount, power = nanos // _ONE, 0
    while amount % 1024 == 0 and power < len(_BINARY) - 1:
        amount, power = amount // 1024, power + 1
    return f"{amount}{_BINARY[power]}"


def _decimal_text(amount: int, power: int, format: Format) -> str:
    amount, power = amount * 10 ** (power % 3), power - power % 3
    while amount % 1000 == 0:
        amount, power = amount // 1000, power + 3
    if format == "DecimalExponent":
        return f"{amount}e{power}" if power else str(amount)
    return f"{amount}{_DECIMAL_SUFFIXES.get(power, '')}"  # past `E`, Go loses the suffix too


def _read_suffix(suffix: str) -> tuple[Format, int]:
    """The format, and the power of ten or of 1024."""
    if suffix in _DECIMAL:
        return "DecimalSI", _DECIMAL[suffix]
    if suffix in _BINARY:
        return "BinarySI", _BINARY.index(suffix)
    match = _EXPONENT.fullmatch(suffix)
    if not match or not -(2**63) <= (power := int(f"{match[1]}0{match[2]}")) < 2**63:
        raise ValueError(BAD_SUFFIX)
    return "DecimalExponent", (power + 2**31) % 2**32 - 2**31


def _parse(text: str) -> Quantity:
    if usual := _USUAL.fullmatch(text):
        unit, step, format = _USUAL_UNITS[usual[2]]
        if (amount := int(usual[1])) % step:  # so it is spelt as it would be printed
            return Quantity(amount * unit, format, text)
    match = _SYNTAX.fullmatch(text)
    if not match or not text:
        raise ValueError(MALFORMED)
    sign, whole, fraction, suffix = match.groups("")
    format, power = _read_suffix(suffix)
    digits = (whole.lstrip("0") or "0") + fraction
    # Go reads small numbers in 64 bits. That way takes a bare suffix for zero, and keeps some spellings as they are.
    if format == "BinarySI":
        small = not fraction and len(digits) + 3 * power < 15
    else:
        small = len(digits) <= 18 and power - len(fraction) >= -9
    if len(digits) > MAX_DIGITS or not (small or whole or fraction):
        raise ValueError(BAD_NUMBER)
    amount = int(sign + digits)
    if format == "BinarySI":
        nanos = max(-_MAX_BINARY, min(_scaled(amount * 1024**power, -len(fraction)), _MAX_BINARY))
        format = "DecimalSI" if 0 < abs(nanos) < _ONE else format
        return Quantity(nanos, format, text if small and amount % 8 else _canonical(nanos, format))
    power -= len(fraction)
    nanos = _scaled(amount, power)
    if not (small and power % 3 == 0 and not digits.endswith("000") and digits[0] != "0"):
        text = _decimal_text(amount, power, format) if amount and power > 0 else _canonical(nanos, format)
    return Quantity(nanos, format, text)


def _scaled(amount: int, power: int) -> int:
    """`amount` times ten to the `power`, in billionths."""
    shift = max(-2 * MAX_DIGITS, min(power + 9, MAX_DIGITS))
    unit: int = 10 ** abs(shift)
    return amount * unit if shift >= 0 else _divide_away(amount, unit)


class _Parsed(dict[str, Quantity]):
    """A write reads each amount several times."""

    def __missing__(self, text: str) -> Quantity:
        return remember(self, text, _parse(text), limit=4096) if len(text) < 64 else _parse(text)


Quantity.parse = _Parsed().__getitem__
