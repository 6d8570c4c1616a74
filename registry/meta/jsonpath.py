"""Kubernetes' JSONPath, as printer columns use it: one expression, without braces, in which keys may be missing."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

MAX_LENGTH = 4096
MAX_RESULTS = 100_000  # unions and `..` multiply results

_Step = Callable[[list[Any]], Iterator[Any]]

_NAME = r"(?:\\.?|[^\s.,\[\]$@{}\\])*+"
_TOKEN = re.compile(
    rf"""[ @$]++
    | \[\?\( (?P<filter> (?: "(?:\\.|[^"\\])*+" | '(?:\\.|[^'\\])*+' | [^)"'\n] )*+ ) \)\]
    | \[ (?!\?\() (?P<brackets> [^\]\n]*+ ) \]
    | (?P<descent> \.\. ) (?P<descent_key> (?=\w) {_NAME} )?
    | \. (?P<key> {_NAME} )
    | (?P<text> "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+' )
    | (?P<number> [-+0-9][0-9.]*+ )
    | (?P<word> \w {_NAME} )""",
    re.VERBOSE,
)
_SLICE = re.compile(r"(-?[0-9]{1,18})?(?:(:)(-?[0-9]{1,18})?)?(?::(-?[0-9]{1,18})?)?")
_COMPARISON = re.compile(r"([^!<>=]++)([!<>=]+)(.+)")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)")
_ESCAPED = dict(zip("abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\"", strict=True))
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _Inapplicable(Exception):
    """The path does not fit this object, such as an index out of bounds. It then finds nothing at all."""


class JsonPath:
    def __init__(self, text: str) -> None:
        """Raises ValueError if `text` is no path."""
        if len(text) > MAX_LENGTH:
            raise ValueError(f"path is longer than {MAX_LENGTH} characters")
        self.text = text
        self._steps = _compile(text)

    def find(self, obj: Any) -> list[Any]:
        """The values that the path leads to. They are parts of `obj`, not copies."""
        try:
            return _run(self._steps, [obj])
        except _Inapplicable:
            return []


def _run(steps: list[_Step], values: list[Any]) -> list[Any]:
    for step in steps:
        found, values = step(values), []
        for value in found:
            values.append(value)
            if len(values) > MAX_RESULTS:
                raise _Inapplicable
    return values


def _compile(text: str) -> list[_Step]:
    steps: list[_Step] = []
    position = 0
    # A closing brace ends the expression, and the rest is a template's plain text.
    while position < len(text) and text[position] != "}":
        token = _TOKEN.match(text, position)
        if not token:
            raise ValueError(_complaint(text[position:]))
        if token["descent"] and steps[-1:] == [_descend]:
            raise ValueError("invalid multiple recursive descent")
        steps += _steps_of(token)
        position = token.end()
    return steps


def _complaint(rest: str) -> str:
    unterminated = {"[?(": "filter", "[": "array", "'": "quoted string", '"': "quoted string"}
    for opening, name in unterminated.items():
        if rest.startswith(opening):
            return f"unterminated {name}"
    return f"unrecognized character in action: U+{ord(rest[0]):04X} {rest[0]!r}"


def _steps_of(token: re.Match[str]) -> list[_Step]:
    group = token.lastgroup
    if group is None:
        return []
    text = token[group]
    if group in ("key", "descent_key"):
        step = _children if text == "*" else partial(_key, text.replace("\\", ""))
        return [step] if group == "key" else [_descend, step]
    if group == "descent":
        return [_descend]
    if group == "brackets":
        return _brackets(text)
    if group == "filter":
        left, comparison, right = match.groups() if (match := _COMPARISON.fullmatch(text)) else (text, "", "")
        return [partial(_filter, _compile(left), comparison, _compile(right))]
    if group == "word" and text not in ("true", "false"):
        return [_inapplicable]
    value = _unquote(text) if group == "text" else _number(text) if group == "number" else text == "true"
    return [lambda values: (value for _ in values)]


def _unquote(text: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        if len(match[1]) == 1 and match[1] not in _ESCAPED:
            raise ValueError(f"unquote string {text} error invalid syntax")
        return _ESCAPED.get(match[1]) or chr(int(match[1][1:], 16))

    return _ESCAPE.sub(unescape, text[1:-1])


def _number(text: str) -> float:
    try:
        return float(text) if "." in text else int(text)
    except ValueError:
        raise ValueError(f"cannot parse number {text}") from None


def _brackets(text: str) -> list[_Step]:
    if "," in text:
        return [partial(_union, [_brackets(part.strip(" ")) for part in text.split(",")])]
    if re.fullmatch(r"'[^']*'", text):
        return _compile("." + text[1:-1])
    match = _SLICE.fullmatch(":" if text == "*" else text)
    if not match:
        raise ValueError(f"invalid array index {text}")
    start, end, stride = (None if number is None else int(number) for number in match.group(1, 3, 4))
    start = start or 0
    return [partial(_slice, start, end if match[2] else start + 1 or None, stride)]


def _inapplicable(values: list[Any]) -> Iterator[Any]:
    raise _Inapplicable


def _key(key: str, values: list[Any]) -> Iterator[Any]:
    return (value[key] for value in values if isinstance(value, dict) and key in value)


def _children(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, dict | list):
            yield from value.values() if isinstance(value, dict) else value


def _descend(values: list[Any]) -> Iterator[Any]:
    """Every value that has parts, parents first. Go counts text among them."""
    pending = values[::-1]
    while pending:
        value = pending.pop()
        if value and isinstance(value, dict | list | str):
            yield value
            pending += reversed(list(_children([value])))


def _union(branches: list[list[_Step]], values: list[Any]) -> Iterator[Any]:
    for steps in branches:
        yield from _run(steps, values)


def _slice(start: int, end: int | None, stride: int | None, values: list[Any]) -> Iterator[Any]:
    for value in values:
        if value is None:
            continue
        if not isinstance(value, list):
            raise _Inapplicable
        first = start + len(value) if start < 0 else start
        last = len(value) if end is None else end + len(value) if end < 0 else end
        if first == last:
            return  # an empty slice hides the lists after it too
        if not 0 <= first < last <= len(value) or (stride is not None and stride <= 0):
            raise _Inapplicable
        yield from value[first:last:stride]


def _filter(left: list[_Step], comparison: str, right: list[_Step], values: list[Any]) -> Iterator[Any]:
    for value in values:
        if not isinstance(value, list):
            raise _Inapplicable
        for item in value:
            lefts = _run(left, [item])
            if lefts and (not comparison or _holds(lefts, comparison, _run(right, [item]))):
                yield item


def _holds(lefts: list[Any], comparison: str, rights: list[Any]) -> bool:
    if len(lefts) == 1 and not rights:
        return False
    if len(lefts) > 1 or len(rights) > 1 or comparison not in _OPERATORS:
        raise _Inapplicable
    # Go compares only scalars of one type, so not even an integer with a float, and gives booleans no order.
    comparable = (int, float, str, bool) if comparison in ("==", "!=") else (int, float, str)
    if type(lefts[0]) is not type(rights[0]) or type(lefts[0]) not in comparable:
        raise _Inapplicable
    return _OPERATORS[comparison](lefts[0], rights[0])
