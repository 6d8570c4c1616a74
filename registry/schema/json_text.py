"""JSON text as Go reads it. orjson takes the usual body; a slow reader takes repeated keys, odd text and errors."""

import json
import math
import re
from typing import Any

import orjson

from ..gocompat.text import quote
from .errors import DecodeError

MAX_DEPTH = 200  # orjson cannot write past 254 levels, and replies wrap an object in a few more

_SPACE = re.compile(r"[ \t\r\n]*+")
_STRING_BODY = re.compile(r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_HEX_DIGITS = re.compile(r"[0-9a-fA-F]*+")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*+)?(\.[0-9]*+)?([eE][-+]?[0-9]*+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LITERALS = {"t": ("true", True), "f": ("false", False), "n": ("null", None)}


def parse_json(data: bytes, duplicates: list[str] | None = None, *, merge: bool = False) -> Any:
    """The paths of repeated keys go to `duplicates`. The last value wins.

    With `merge`, a repeated object adds to the earlier one, as when Go reads into a struct.
    """
    if (value := parse_clean_json(data)) is not None:
        return value
    reader = _Reader(data, merge)
    value = reader.read()
    if duplicates is not None:
        duplicates += dict.fromkeys(path for path, repeated in reader.keys if repeated)
    return value


def parse_clean_json(data: bytes) -> Any:
    """The value of well-formed JSON that repeats no key, else None."""
    try:
        value = orjson.loads(data)
        # A repeated key takes its colon with it, so counting finds it, unless an escape has added a colon.
        complete = orjson.dumps(value).count(b":") == data.count(b":")
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return None
    if not complete or (b"\\" in data and (b"\\u003a" in data or b"\\u003A" in data)):
        return None
    return None if data.count(b"{") + data.count(b"[") > MAX_DEPTH and too_deep(value) else value


def key_paths(data: bytes) -> list[tuple[str, bool]]:
    """The path of every key, in the order of the text, and whether it repeats an earlier one."""
    reader = _Reader(data, merge=False)
    reader.read()
    return reader.keys


def too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        children = (child for parent in level for child in (parent.values() if type(parent) is dict else parent))
        if not (level := [child for child in children if type(child) is dict or type(child) is list]):
            return False
    return True


def _merged(old: Any, new: Any) -> Any:
    if type(old) is dict and type(new) is dict:
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


class _Reader:
    def __init__(self, data: bytes, merge: bool) -> None:
        self.text = data.decode(errors="surrogateescape")
        self.position = 0
        self.merge = merge
        self.keys: list[tuple[str, bool]] = []

    def read(self) -> Any:
        value = self._value("", 0)
        if self._peek():
            raise self._unexpected("after top-level value")
        return value

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.position)
        assert match  # every pattern here can match nothing
        self.position = match.end()
        return match

    def _peek(self) -> str:
        self._match(_SPACE)
        return self.text[self.position : self.position + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self.position += found
        return found

    def _unexpected(self, context: str, *, in_token: bool = False) -> DecodeError:
        character = self.text[self.position : self.position + 1]
        if not character and not in_token:
            return DecodeError("unexpected end of JSON input")
        # Go shows the first byte, and ends the text with a space to finish the last token.
        byte = chr((character or " ").encode(errors="surrogateescape")[0])
        shown = {"'": "\\'", '"': '"'}.get(byte) or quote(byte)[1:-1]
        return DecodeError(f"invalid character '{shown}' {context}")

    def _value(self, path: str, depth: int) -> Any:
        first = self._peek()
        if first in ("{", "["):
            if depth == MAX_DEPTH:
                raise self._unexpected("exceeded max depth")
            self.position += 1
            return self._object(path, depth + 1) if first == "{" else self._array(path, depth + 1)
        if first == '"':
            return self._string()
        if first in _LITERALS:
            return self._literal(*_LITERALS[first])
        if first and first in "-0123456789":
            return self._number()
        raise self._unexpected("looking for beginning of value")

    def _object(self, path: str, depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        while not self._take("}"):
            if result and not self._take(","):
                raise self._unexpected("after object key:value pair")
            if self._peek() != '"':
                raise self._unexpected("looking for beginning of object key string")
            key = self._string()
            if not self._take(":"):
                raise self._unexpected("after object key")
            # Every path below repeats this one, so a huge key is cut.
            place = (f"{path}.{key}" if path else key)[:1024]
            self.keys.append((place, key in result))
            value = self._value(place, depth)
            result[key] = _merged(result.get(key), value) if self.merge else value
        return result

    def _array(self, path: str, depth: int) -> list[Any]:
        result: list[Any] = []
        while not self._take("]"):
            if result and not self._take(","):
                raise self._unexpected("after array element")
            result.append(self._value(f"{path}[{len(result)}]", depth))
        return result

    def _string(self) -> str:
        self.position += 1
        body = self._match(_STRING_BODY)[0]
        if self.text.startswith('"', self.position):
            self.position += 1
            return _SURROGATE.sub("\ufffd", json.loads(f'"{body}"') if "\\" in body else body)
        if self.text.startswith("\\u", self.position):
            self.position += 2
            self._match(_HEX_DIGITS)
            raise self._unexpected("in \\u hexadecimal character escape", in_token=True)
        if self.text.startswith("\\", self.position):
            self.position += 1
            raise self._unexpected("in string escape code", in_token=True)
        raise self._unexpected("in string literal")

    def _literal(self, word: str, value: Any) -> Any:
        for letter in word:
            if not self.text.startswith(letter, self.position):
                raise self._unexpected(f"in literal {word} (expecting '{letter}')", in_token=True)
            self.position += 1
        return value

    def _number(self) -> float:
        match = self._match(_NUMBER)
        whole, fraction, exponent = match.groups()
        if not whole:
            self.position = match.start() + 1
            raise self._unexpected("in numeric literal", in_token=True)
        if fraction == ".":
            self.position = match.end(2)
            raise self._unexpected("after decimal point in numeric literal", in_token=True)
        if exponent and not exponent[-1].isdigit():
            raise self._unexpected("in exponent of numeric literal", in_token=True)
        if not fraction and not exponent and len(whole) <= 20 and -(2**63) <= int(match[0]) < 2**64:
            return int(match[0])
        if math.isinf(value := float(match[0])):
            raise DecodeError(f"json: cannot unmarshal number {match[0]} into Go value of type float64")
        return value
