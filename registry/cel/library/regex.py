"""Regular expressions."""

import math
from typing import Any

from ...gocompat import regex
from ..errors import Cancelled, EvalError
from ..functions import declare
from ..meter import Meter, tenth

# A search cannot be interrupted, and at its worst takes a step for each byte and each of the pattern's instructions.
MAX_STEPS = 40_000_000


def compile_regex(pattern: str) -> Any:
    try:
        return regex.compile_regex(pattern)
    except ValueError as error:
        raise EvalError(str(error)) from None


def regex_cost(text: int, pattern: int, *_: int) -> int:
    return tenth(text + 1) * math.ceil(pattern * 0.25)


def _prepared(meter: Meter, text: str, pattern: str) -> Any:
    meter.spend(0, 10 * len(pattern))
    compiled = compile_regex(pattern)
    steps = (len(text) + 16) * compiled.programsize
    if steps > MAX_STEPS:
        raise Cancelled("the pattern is too large for a text of this length in kubesim")
    meter.spend(0, steps >> 4)
    return compiled


def _matches(meter: Meter, text: str, pattern: str) -> bool:
    return _prepared(meter, text, pattern).search(text.encode()) is not None


def _find_all(meter: Meter, text: str, pattern: str, limit: int = -1) -> list[str]:
    try:
        matches = _prepared(meter, text, pattern).finditer(text)
    except EvalError as error:
        raise EvalError(f"Illegal regex: {error}") from None
    found: list[str] = []
    end = -1
    for match in matches:
        if len(found) == limit:
            break
        meter.spend(0, 100 + len(text) // 100)
        if match.end() != end:  # Go skips an empty match that touches the one before it
            found.append(match[0])
        end = match.end()
    return found


def _text_size(text: int, *_: int) -> int:
    return text


def _find(meter: Meter, text: str, pattern: str) -> str:
    return "".join(_find_all(meter, text, pattern, 1))


OVERLOADS = [
    declare("string .matches(string) -> bool", _matches, metered=True, cost=regex_cost),
    declare("matches(string, string) -> bool", _matches, metered=True),
    declare("string .find(string) -> string", _find, metered=True, cost=regex_cost, size=_text_size),
    *(
        declare(f"string .findAll({params}) -> list(string)", _find_all, metered=True, cost=regex_cost, size=_text_size)
        for params in ("string", "string, int")
    ),
]
