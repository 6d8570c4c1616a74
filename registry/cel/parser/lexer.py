"""Splits an expression into tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .issues import Issues

END, FLOAT, INT, UINT, STRING, BYTES = "<EOF>", "NUM_FLOAT", "NUM_INT", "NUM_UINT", "STRING", "BYTES"
IDENTIFIER, QUOTED_IDENTIFIER = "IDENTIFIER", "ESC_IDENTIFIER"

_HEX = "[0-9a-fA-F]"
ESCAPE = rf"""\\(?:[abfnrtv"'\\?`]|[0-3][0-7][0-7]|[xX]{_HEX}{{2}}|u{_HEX}{{4}}|U{_HEX}{{8}})"""
_PARTIAL_ESCAPE = rf"\\(?:[0-3][0-7]?|[xX]{_HEX}?|u{_HEX}{{0,3}}|U{_HEX}{{0,7}})?"
_QUOTES = "\"'"
_OPEN_STRINGS = {quote: rf"{quote}(?:{ESCAPE}|[^\\{quote}\n\r])*" for quote in _QUOTES}
_STRING = "|".join(
    rf"{quote * 3}(?:{ESCAPE}|[^\\])*?{quote * 3}|{_OPEN_STRINGS[quote]}{quote}"
    rf"|[rR]{quote * 3}.*?{quote * 3}|[rR]{quote}[^{quote}\n\r]*{quote}"
    for quote in _QUOTES
)
_UNFINISHED_STRING = "|".join(f"{start}(?:{_PARTIAL_ESCAPE})?" for start in _OPEN_STRINGS.values())
_PATTERNS = {
    "space": r"[\t \r\n\f]+|//[^\n]*",
    FLOAT: r"\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+",
    UINT: rf"(?:0x{_HEX}+|\d+)[uU]",
    INT: rf"0x{_HEX}+|\d+",
    STRING: _STRING,
    BYTES: f"[bB](?:{_STRING})",
    "symbol": r"[=!<>]=|&&|\|\||[-<>\[\]{}().,!?:+*/%]|(?:in|true|false|null)\b",
    IDENTIFIER: r"[A-Za-z_]\w*",
    QUOTED_IDENTIFIER: r"`[-\w./ ]+`",
    # As much as could have become a token, and the character that ruled it out.
    "unrecognized": rf"(?:{_UNFINISHED_STRING}|`[-\w./ ]*|[=&|]).?|.",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.ASCII | re.DOTALL)


class Token(NamedTuple):
    kind: str  # that of a symbol or a keyword is its text
    text: str
    position: int
    space: str  # the blanks and comments before it


def tokenize(text: str, issues: Issues) -> Iterator[Token]:
    space = ""
    for found in _TOKEN.finditer(text):
        match found.lastgroup:
            case "space":
                space += found[0]
            case "unrecognized":
                issues.syntax_error(found.start(), f"token recognition error at: '{found[0]}'")
            case kind:
                yield Token(found[0] if kind == "symbol" else str(kind), found[0], found.start(), space)
                space = ""
    yield Token(END, "", len(text), space)
