"""`int(x)`, `string(x)` and their like."""

import math
import re
from collections.abc import Callable
from typing import Any

from ...gocompat.booleans import BOOLEANS
from ...gocompat.text import parse_int, plain
from ..errors import EvalError
from ..functions import declare
from ..meter import Meter, tenth
from ..values import SECOND, Duration, Timestamp, TypeName, Uint, checked_int, checked_uint, kind_of
from .times import format_timestamp

_DOUBLE = re.compile(r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|(inf|infinity))|(nan)", re.IGNORECASE)


def _from_string(kind: str, parse: Callable[[str], Any]) -> Callable[[Meter, str], Any]:
    def run(meter: Meter, text: str) -> Any:
        meter.spend(0, 10 + len(text) // 10)
        try:
            return parse(text)
        except (ValueError, KeyError, EvalError):
            raise EvalError(f"type conversion error from 'string' to '{kind}'") from None

    return run


def _parse_uint(text: str) -> Uint:
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(text)
    return checked_uint(int(text))


def _parse_double(text: str) -> float:
    found = _DOUBLE.fullmatch(text)
    if not found or (math.isinf(float(text)) and not found[1]):
        raise ValueError(text)
    return float(text)


def _truncate(number: float) -> int:
    return checked_int(int(number) if abs(number) < 2**63 else 2**63)


def _truncate_unsigned(number: float) -> Uint:
    return checked_uint(int(number) if 0 <= number < 2**64 else -1)


def to_string(value: Any) -> str:
    """For a scalar."""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise EvalError("invalid UTF-8 in bytes, cannot convert to string") from None
    if isinstance(value, Timestamp):
        return format_timestamp(value)
    if isinstance(value, Duration):
        return f"{value.nanos / SECOND:.9f}".rstrip("0").removesuffix(".") + "s"
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"
    return plain(value)


def _same(value: Any) -> Any:
    return value


OVERLOADS = [
    *(
        declare(f"{kind}({kind}) -> {kind}", _same)
        for kind in ("bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration")
    ),
    *(
        declare(f"{kind}(string) -> {kind}", _from_string(kind, parse), metered=True)
        for kind, parse in {
            "int": parse_int,
            "uint": _parse_uint,
            "double": _parse_double,
            "bool": BOOLEANS.__getitem__,
        }.items()
    ),
    declare("dyn(A) -> dyn", _same),
    declare("type(A) -> type(A)", lambda value: TypeName(kind_of(value))),
    declare("int(uint) -> int", lambda number: checked_int(int(number))),
    declare("int(double) -> int", _truncate),
    declare("int(timestamp) -> int", lambda moment: moment.nanos // SECOND),
    declare("int(duration) -> int", lambda span: span.nanos),
    declare("uint(int) -> uint", checked_uint),
    declare("uint(double) -> uint", _truncate_unsigned),
    *(declare(f"double({kind}) -> double", float) for kind in ("int", "uint")),
    *(
        declare(f"string({kind}) -> string", to_string)
        for kind in ("bool", "int", "uint", "double", "timestamp", "duration")
    ),
    declare("string(bytes) -> string", to_string, cost=tenth, size=_same),
    declare("bytes(string) -> bytes", str.encode, cost=tenth, size=lambda size: 4 * size),
]
