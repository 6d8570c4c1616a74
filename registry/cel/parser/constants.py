"""The values of literal tokens."""

import math
import re
import sys
from typing import Any

from ..values import Uint
from .lexer import BYTES, ESCAPE, FLOAT, INT, STRING, UINT, Token

KEYWORDS = {"true": True, "false": False, "null": None}
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_SURROGATES = range(0xD800, 0xE000)
_MOST_DIGITS = 20


def constant(token: Token, sign: int) -> Any:
    """Raises ValueError."""
    if token.kind == INT:
        return _integer(token.text, sign, range(-(2**63), 2**63), "int")
    if token.kind == UINT:
        return Uint(_integer(token.text[:-1], sign, range(2**64), "uint"))
    if token.kind == FLOAT:
        return sign * _double(token.text)
    if token.kind == STRING:
        return _unquote(token.text, is_bytes=False)
    if token.kind == BYTES:  # as Latin-1, a character is a byte, whether it was written or escaped
        return _unquote(token.text[1:].encode().decode("latin-1"), is_bytes=True).encode("latin-1")
    return KEYWORDS[token.kind]


def _integer(text: str, sign: int, allowed: range, name: str) -> int:
    digits, base = text.removeprefix("0x").lstrip("0") or "0", 16 if text.startswith("0x") else 10
    if len(digits) > _MOST_DIGITS or (value := sign * int(digits, base)) not in allowed:
        raise ValueError(f"invalid {name} literal")
    return value


def _double(text: str) -> float:
    if math.isinf(value := float(text)):
        raise ValueError("invalid double literal")
    return value


def _unquote(text: str, *, is_bytes: bool) -> str:
    quoted = text.lstrip("rR").replace("\r\n", "\n").replace("\r", "\n")
    width = 3 if quoted.startswith(quoted[0] * 3) else 1
    body = quoted[width:-width]
    return body if text[0] in "rR" else re.sub(ESCAPE, lambda found: _unescape(found[0], is_bytes), body)


def _unescape(escape: str, is_bytes: bool) -> str:
    letter = escape[1]
    if len(escape) == 2:
        return _CONTROLS.get(letter, letter)
    if is_bytes and letter in "uU":
        raise ValueError("unable to unescape string")
    code = int(escape[1:], 8) if letter.isdigit() else int(escape[2:], 16)
    if code > sys.maxunicode or code in _SURROGATES:
        raise ValueError("invalid unicode code point")
    return chr(code)
