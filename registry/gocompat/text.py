"""Values as Go prints them, for messages that must match the real server's."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import orjson

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", '"': '"', "\\": "\\"}
_HTML_ESCAPES = [(character.encode(), b"\\u%04x" % ord(character)) for character in "<>&\u2028\u2029"]
_LESS, _GREATER, _AMPERSAND = b"<>&"  # a number is found far sooner than bytes


def quote(text: str) -> str:
    """Go's `%q`."""
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def plain(value: Any) -> str:
    """Go's `%v`."""
    if value is None:
        return "<nil>"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _float(value)
    if isinstance(value, dict):
        return "map[" + " ".join(f"{key}:{plain(value[key])}" for key in sorted(value)) + "]"
    if isinstance(value, list | tuple):
        return "[" + " ".join(map(plain, value)) + "]"
    return str(value)


def _float(value: float) -> str:
    """The shortest digits that read back as `value`; Go turns to an exponent from 1e6, Python from 1e16."""
    if 1e6 <= abs(value) < 1e16:
        return f"{value:.{len(Decimal(repr(value)).normalize().as_tuple().digits) - 1}e}"
    return repr(value).removesuffix(".0")


def dump_json(value: Any, *, sort_keys: bool = False, indent: bool = False) -> bytes:
    """JSON with Go's escapes."""
    data = orjson.dumps(value, option=sort_keys * orjson.OPT_SORT_KEYS | indent * orjson.OPT_INDENT_2)
    if _LESS in data or _GREATER in data or _AMPERSAND in data or not data.isascii():
        for character, escape in _HTML_ESCAPES:
            data = data.replace(character, escape)
    return data


def aggregate(messages: Iterable[str]) -> str:
    """Several errors as one, without repeats."""
    distinct = list(dict.fromkeys(messages))
    return distinct[0] if len(distinct) == 1 else "[" + ", ".join(distinct) + "]"


def byte_length(text: str) -> int:
    """Go's `len` of a string."""
    return len(text) if text.isascii() else len(text.encode())


def parse_int(text: str) -> int:
    """Go's `strconv.Atoi`. The ValueError has its text, without the function's name."""
    match = re.fullmatch("([+-]?)([0-9]+)", text)
    if match is None:
        raise ValueError(f"parsing {quote(text)}: invalid syntax")
    number = int(match[1] + (match[2].lstrip("0")[:20] or "0"))
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"parsing {quote(text)}: value out of range")
    return number
