"""What unquoted YAML text means to Kubernetes: YAML 1.1's booleans and Go's numbers, while dates stay text."""

import math
import re
from collections.abc import Callable
from typing import Any

from .scalars import go_number

Styled = Callable[[Any, str, bool], Any]  # adjusts a scalar, given its style and whether it stands inside brackets


def _spellings(words: str, value: Any) -> dict[str, Any]:
    return {form: value for word in words.split() for form in (word, word.capitalize(), word.upper())}


_WORDS = _spellings("y yes on true", True) | _spellings("n no off false", False) | _spellings("~ null", None)
_WORDS |= {"": None} | dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan)
_WORDS |= {f"{sign}.{word}": float(sign + word) for sign in ("", "+", "-") for word in ("inf", "Inf", "INF")}
_INTEGER = re.compile(r"([-+]?)(?:(0[0-7]*+)|(0[bB][01]++|0[oO][0-7]++|0[xX][0-9a-fA-F]++|[1-9][0-9]{0,19}+))")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?")


def plain_scalar(text: str) -> Any:
    """A whole float becomes an integer, as it does on its way through JSON."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    digits = text if text.startswith("._") else text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        whole = int(digits, 8 if match[2] else 0)
        if -(2**63) <= whole < (2**63 if match[1] else 2**64):
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return go_number(number)
    return text
