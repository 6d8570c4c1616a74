"""The text forms of label and field selectors. Both parsers raise SelectorError."""

import re
from collections import deque

from . import names
from .field import Path, invalid
from .selectors import Requirement, Selector, SelectorError

_TOKEN = re.compile(r"==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+")
_FIELD_TERM = re.compile(r"(?:\\.|[^,\\]|\\$)+", re.DOTALL)
_FIELD_OPERATOR = re.compile("!=|==|=")
_END = ""


def parse_label_selector(text: str) -> Selector:
    tokens = _Tokens(text)
    found: list[Requirement] = []
    if not (tokens.starts_requirement() or tokens.peek() == _END):
        raise SelectorError(f"found '{tokens.peek()}', expected: !, identifier, or 'end of string'")
    while tokens.peek() != _END:
        try:
            found.append(_requirement(tokens))
        except SelectorError as error:
            raise SelectorError(f"unable to parse requirement: {error}") from None
        separator = tokens.take()
        if separator not in (",", _END):
            raise SelectorError(f"found '{separator}', expected: ',' or 'end of string'")
        if separator == "," and not tokens.starts_requirement():
            raise SelectorError(f"found '{tokens.peek()}', expected: identifier after ','")
    return Selector(tuple(sorted(found, key=lambda requirement: requirement.key)))


class _Tokens:
    def __init__(self, text: str) -> None:
        self._rest = deque(_TOKEN.findall(text))

    def peek(self) -> str:
        return self._rest[0] if self._rest else _END

    def take(self) -> str:
        return self._rest.popleft() if self._rest else _END

    def at_word(self) -> bool:
        return self.peek()[:1] not in "=!(),<>"

    def starts_requirement(self) -> bool:
        return self.at_word() or self.peek() == "!"

    def word(self) -> str:
        if not self.at_word():
            raise SelectorError(f"found '{self.peek()}', expected: identifier")
        return self.take()


def _requirement(tokens: _Tokens) -> Requirement:
    negated = tokens.peek() == "!" and tokens.take()
    key = tokens.word()
    if faults := names.qualified_name(key):
        raise SelectorError(str(invalid(Path(), key, "; ".join(faults))))
    if negated or tokens.peek() in (",", _END):
        return Requirement(key, "!" if negated else "exists")
    operator = tokens.take()
    if operator in ("in", "notin"):
        return Requirement.checked(key, operator, sorted(_value_set(tokens)))
    if operator not in ("=", "==", "!=", ">", "<"):
        raise SelectorError(f"found '{operator}', expected: in, notin, =, ==, !=, gt, lt")
    return Requirement.checked(key, operator, ["" if tokens.peek() in (",", _END) else tokens.word()])


def _value_set(tokens: _Tokens) -> set[str]:
    """Values between brackets. A place that is left blank is the empty value."""
    if (opening := tokens.take()) != "(":
        raise SelectorError(f"found '{opening}' expected: '('")
    values: set[str] = set()
    while True:
        if not tokens.at_word() and tokens.peek() not in (",", ")"):
            expected = "',', or identifier" if values else "',', ')' or identifier"
            raise SelectorError(f"found '{tokens.peek()}', expected: {expected}")
        values.add(tokens.take() if tokens.at_word() else "")
        following = tokens.take()
        if following == ")":
            return values
        if following != ",":
            raise SelectorError(f"found '{following}', expected: ',' or ')'")


def parse_field_selector(text: str) -> Selector:
    found = []
    for term in sorted(_FIELD_TERM.findall(text)):
        operator = _FIELD_OPERATOR.search(term)
        if operator is None:
            raise SelectorError(f"invalid selector: '{text}'; can't understand '{term}'")
        key, value = term[: operator.start()], re.sub(r"(?s)\\.?|=", _unescape, term[operator.end() :])
        if key or value:
            found.append(Requirement(key, "!=" if operator[0] == "!=" else "=", (value,)))
    return Selector(tuple(found), absent="")


def _unescape(match: re.Match[str]) -> str:
    if match[0] == "=":
        raise SelectorError(f"invalid field selector: unescaped character in value: {ord('=')}")
    if match[0] not in ("\\\\", "\\,", "\\="):
        raise SelectorError(f"invalid field selector: invalid escape sequence: {match[0]}")
    return match[0][1]
