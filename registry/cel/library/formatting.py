"""`'%s is %d'.format([name, age])`."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ...gocompat.text import quote
from ..errors import EvalError, Issue
from ..functions import declare
from ..meter import Meter, tenth
from ..tree import Node
from ..types import DURATION, TIMESTAMP
from ..values import Duration, Timestamp, TypeName, kind_of, plain_map
from .conversions import to_string

_CLAUSE = re.compile(r"%(?:%|(?:\.([0-9]{0,4}))?(.?))", re.DOTALL)
_INTEGERS = ("int", "uint")
_PRINTABLE = (*_INTEGERS, "double", "bool", "string", "bytes", "list", "map", "type", "null_type")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_HEX = ((*_INTEGERS, "string", "bytes"), "only integers, byte buffers, and strings can be formatted as hex")
# The types that each clause takes, and what it says of others.
_VERBS = {
    "s": (
        (*_PRINTABLE, TIMESTAMP.name, DURATION.name),
        "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, "
        "and timestamps",
    ),
    "d": (_INTEGERS, "decimal clause can only be used on integers"),
    "f": (("double", "string"), "fixed-point clause can only be used on doubles"),
    "e": (("double", "string"), "scientific clause can only be used on doubles"),
    "b": ((*_INTEGERS, "bool"), "only integers and bools can be formatted as binary"),
    "o": (_INTEGERS, "octal clause can only be used on integers"),
    "x": _HEX,
    "X": _HEX,
}


def check_template(call: Node) -> Iterator[Issue]:
    """For a call whose template and list are both written out."""
    arguments = call.parts[1].parts
    clauses = [clause for clause in _CLAUSE.finditer(call.parts[0].value) if clause[0] != "%%"]
    for index, clause in enumerate(clauses):
        culprit = call
        try:
            _check_clause(clause, index, len(arguments))
            culprit = arguments[index]
            if not culprit.type.is_open:
                _check_kind(clause[2], culprit.type.name)
        except EvalError as error:
            yield culprit.position, str(error)
            return
    if len(arguments) > len(clauses):
        yield (
            call.position,
            f"too many arguments supplied to string.format (expected {len(clauses)}, got {len(arguments)})",
        )


def _check_clause(clause: re.Match[str], index: int, count: int) -> None:
    if clause[0] == "%":
        raise EvalError("unexpected end of string")
    if index >= count:
        raise EvalError(f"index {index} out of range")
    if clause[2] not in _VERBS:
        raise EvalError(f'could not parse formatting clause: unrecognized formatting clause "{clause[2]}"')


def _check_kind(verb: str, kind: str) -> None:
    kinds, complaint = _VERBS[verb]
    if kind not in kinds:
        raise EvalError(f"error during formatting: {complaint}, was given {kind}")


def _format(meter: Meter, template: str, arguments: list[Any]) -> str:
    index = -1

    def fill(clause: re.Match[str]) -> str:
        nonlocal index
        if clause[0] == "%%":
            return "%"
        index += 1
        _check_clause(clause, index, len(arguments))
        _check_kind(clause[2], kind_of(arguments[index]))
        text = _render(meter, clause[2], int(clause[1] or 6), arguments[index])
        meter.allot(len(text) + 1024)
        return text

    return _CLAUSE.sub(fill, template)


def _render(meter: Meter, verb: str, precision: int, value: Any) -> str:
    if verb == "s":
        return _text(meter, value)
    if verb in "fe":
        if isinstance(value, str) and value not in ("NaN", "Infinity", "-Infinity"):
            raise EvalError(f"error during formatting: {_VERBS[verb][1]}, was given string")
        return _american(float(value), verb, precision)
    if isinstance(value, str | bytes):
        digits = (value.encode() if isinstance(value, str) else value).hex()
        return digits.upper() if verb == "X" else digits
    return format(int(value), verb)


def _american(number: float, verb: str, precision: int) -> str:
    """The real server writes these as prose in American English."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "∞" if number > 0 else "-∞"
    if verb == "f":
        return f"{number:,.{precision}f}"
    mantissa, _, exponent = f"{number:e}".partition("e")
    return f"{mantissa}\u00d710{exponent.removeprefix('+').translate(_SUPERSCRIPTS)}"


def _text(meter: Meter, value: Any) -> str:
    _check_kind("s", kind_of(value))
    if isinstance(value, list):
        return "[" + ", ".join(_literal(meter, item) for item in value) + "]"
    if isinstance(value, dict):
        pairs = sorted((_literal(meter, key), _literal(meter, item)) for key, item in plain_map(value).items())
        return "{" + ", ".join(map(":".join, pairs)) + "}"
    return "null" if value is None else value.name if isinstance(value, TypeName) else to_string(value)


def _literal(meter: Meter, value: Any) -> str:
    """A value inside a list or a map."""
    text = f"{value:f}" if isinstance(value, float) and math.isfinite(value) else _text(meter, value)
    meter.allot(16 * len(text) + 256)
    if isinstance(value, Timestamp | Duration):
        return f"{'timestamp' if isinstance(value, Timestamp) else 'duration'}({quote(text)})"
    if isinstance(value, str | bytes) or (isinstance(value, float) and not math.isfinite(value)):
        return "b" * isinstance(value, bytes) + quote(text)
    return text


OVERLOADS = [declare("string .format(list(dyn)) -> string", _format, metered=True, cost=lambda text, _: tenth(text))]
