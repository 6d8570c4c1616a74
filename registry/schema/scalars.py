"""Reading the values that have no fields: each reader checks one JSON value and gives its canonical form."""

import base64
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..gocompat.times import ZERO_TIME, format_exact_microtime, format_time, parse_exact_time
from ..meta.objects import clone
from ..meta.quantity import MALFORMED, Quantity
from .errors import DecodeError

Convert = Callable[[Any], Any]

_BASE64_PREFIX = re.compile(r"[A-Za-z0-9+/\r\n]*+")


class Mismatch(Exception):
    """A value of the wrong JSON type. `expected` names the Go type, where it is not the field's own."""

    def __init__(self, expected: str = "") -> None:
        self.expected = expected


def _exactly(expected: type) -> Convert:
    def read(value: Any) -> Any:
        if type(value) is not expected:
            raise Mismatch
        return value

    return read


def _integer(bits: int) -> Convert:
    limit = 2 ** (bits - 1)

    def read(value: Any) -> Any:
        if type(value) is not int or not -limit <= value < limit:
            raise Mismatch
        return value

    return read


def go_number(value: float) -> float:
    """Go prints a whole float without a fraction."""
    return int(value) if abs(value) < 2**63 and value == int(value) else value


def _float(value: Any) -> float:
    if type(value) not in (int, float):
        raise Mismatch
    return go_number(float(value))


def _int_or_string(value: Any) -> Any:
    if type(value) is str or (type(value) is int and -(2**31) <= value < 2**31):
        return value
    raise Mismatch("int32")


def _quantity(value: Any) -> str:
    if type(value) not in (str, int, float):
        raise DecodeError(MALFORMED)
    try:
        return str(Quantity.parse(str(value).strip(" ")))
    except ValueError as error:
        raise DecodeError(str(error)) from None


@lru_cache(1024)
def _canonical_time(text: str, micro: bool) -> str | None:
    try:
        seconds, nanoseconds = parse_exact_time(text, micro=micro)
    except ValueError as error:
        raise DecodeError(str(error)) from None
    if seconds == ZERO_TIME and not (micro and nanoseconds):
        return None
    return format_exact_microtime(seconds, nanoseconds // 1000) if micro else format_time(seconds)


def _time(micro: bool) -> Convert:
    def read(value: Any) -> str | None:
        if type(value) is not str:
            raise Mismatch("string")
        return _canonical_time(value, micro)

    return read


def _bytes(value: Any) -> str:
    if type(value) is list and all(type(byte) is int and 0 <= byte < 256 for byte in value):
        return base64.b64encode(bytes(value)).decode()
    if type(value) is not str:
        raise Mismatch
    text = value.replace("\n", "").replace("\r", "")
    try:
        canonical = base64.b64encode(base64.b64decode(text, validate=True)).decode()
    except ValueError:
        canonical = ""
    if len(canonical) != len(text):
        raise DecodeError(f"illegal base64 data at input byte {_first_illegal_byte(value)}")
    return canonical


def _first_illegal_byte(text: str) -> int:
    rest = _BASE64_PREFIX.sub("", text, count=1)
    position = len(text) - len(rest)
    loose = (position - text.count("\n", 0, position) - text.count("\r", 0, position)) % 4
    if not rest:
        return position - loose
    if rest[0] != "=" or loose < 2:
        return position
    rest = rest[1:].lstrip("\r\n")
    if loose == 2 and rest:
        if rest[0] != "=":
            return len(text) - len(rest) - 1
        rest = rest[1:].lstrip("\r\n")
    return len(text) - len(rest)


READERS: dict[str, Convert] = {
    "string": _exactly(str),
    "bool": _exactly(bool),
    "int32": _integer(32),
    "int64": _integer(64),
    "float": _float,
    "bytes": _bytes,
    "quantity": _quantity,
    "intorstring": _int_or_string,
    "time": _time(micro=False),
    "microtime": _time(micro=True),
    "any": clone,
}
# What Go makes of a value that is absent or null. The kinds not listed stay null.
ZEROS = {
    "string": "",
    "bytes": "",
    "bool": False,
    "int32": 0,
    "int64": 0,
    "float": 0,
    "quantity": "0",
    "intorstring": 0,
}
