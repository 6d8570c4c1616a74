"""Builds JSON values from libyaml's events, within limits on nesting and on what aliases may expand to."""

import base64
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from ..gocompat.text import plain, quote
from .errors import DecodeError
from .json_text import MAX_DEPTH
from .yaml_scalars import Styled

MAX_ALIASED_NODES = 400_000
MAX_ALIASED_TEXT = 32 * 2**20

_TOO_DEEP = f"exceeded max depth of {MAX_DEPTH}"
_TAG = "tag:yaml.org,2002:"
_TAG_NAMES = {str: "str", bool: "bool", int: "int", float: "float", type(None): "null"}


class _Anchored(NamedTuple):
    value: Any
    nodes: int
    text: int
    height: int


def _syntax_error(problem: str | None, line: int) -> DecodeError:
    return DecodeError(f"yaml: line {line}: {problem}" if line else f"yaml: {problem}")


def _copy(value: Any) -> Any:
    """Scalars are shared, because a caller's `resolve` may return any immutable value."""
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if type(value) is list else value


def _literal(value: Any) -> str:
    """Go's `%#v`."""
    if type(value) is dict:
        entries = (f"{quote(key)}:{_literal(item)}" for key, item in sorted(value.items()))
        return "map[interface {}]interface {}{" + ", ".join(entries) + "}"
    if type(value) is list:
        return "[]interface {}{" + ", ".join(map(_literal, value)) + "}"
    return quote(value) if type(value) is str else "interface {}(nil)" if value is None else plain(value)


class Reader:
    """With `true_lines` every error names its line. Without, it has Go's line, which is often one less, or none."""

    def __init__(self, data: bytes, resolve: Callable[[str], Any], true_lines: bool) -> None:
        self.duplicates: list[str] = []
        self.own_keys_win = False  # over those that `<<` brings, as in YAML's standard and in kustomize
        self.styled: Styled | None = None
        self._in_brackets = False
        self._data = data
        self._source = data.decode("utf-8-sig", "replace") if not true_lines and b"\\/" in data else ""
        self._next: Callable[[], Any] = yaml.CBaseLoader(data).get_event
        self._resolve = resolve
        self._true_lines = true_lines
        self._anchors: dict[str, _Anchored | None] = {}  # None while its own node is being read
        self._nodes = self._text = self._aliased_nodes = self._aliased_text = self._deepest = 0

    def documents(self) -> Iterator[Any]:
        try:
            self._next()
            while isinstance(self._next(), yaml.DocumentStartEvent):
                self._anchors.clear()
                value = self._node(self._next(), 0)
                self._next()
                yield value
        except yaml.MarkedYAMLError as error:
            # Newer versions of libyaml look ahead, and meet a nesting limit of their own first.
            raise _syntax_error(
                _TOO_DEEP if "nesting depth" in str(error.problem) else error.problem, self._line_of(error)
            ) from None
        except yaml.reader.ReaderError as error:
            raise self._error(error.reason, self._data.count(b"\n", 0, error.position)) from None
        except UnicodeDecodeError:
            raise DecodeError("yaml: found a tag that is not UTF-8") from None

    def _line_of(self, error: yaml.MarkedYAMLError) -> int:
        problem, context = (mark.line if mark else 0 for mark in (error.problem_mark, error.context_mark))
        if self._true_lines or (problem and isinstance(error, yaml.scanner.ScannerError)):
            return problem + 1
        return problem or context

    def _error(self, problem: str, line: int, prefix: str = "yaml: ") -> DecodeError:
        return _syntax_error(problem, line + 1) if self._true_lines else DecodeError(prefix + problem)

    def _node(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._content(event, depth)
        self._anchors[event.anchor] = None
        nodes, text, deepest = self._nodes, self._text, self._deepest
        self._deepest = depth
        value = self._content(event, depth)
        self._anchors[event.anchor] = _Anchored(value, self._nodes - nodes, self._text - text, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _content(self, event: Any, depth: int) -> Any:
        self._nodes += 1
        if type(event) is yaml.ScalarEvent:
            value = self._scalar(event)
            return self.styled(value, event.style or "", self._in_brackets) if self.styled else value
        self._reach(depth + 1, event)
        outside, self._in_brackets = self._in_brackets, event.flow_style
        value = self._mapping(depth + 1) if type(event) is yaml.MappingStartEvent else self._sequence(depth + 1)
        self._in_brackets = outside
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(item := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._node(item, depth))
        return items

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise self._error(_TOO_DEEP, event.start_mark.line)
        self._deepest = max(self._deepest, depth)

    def _alias(self, event: Any, depth: int) -> Any:
        line = event.start_mark.line
        if event.anchor not in self._anchors:
            raise self._error(f"unknown anchor '{event.anchor}' referenced", line)
        if not (anchored := self._anchors[event.anchor]):
            raise self._error(f"anchor '{event.anchor}' value contains itself", line)
        self._reach(depth + anchored.height, event)
        self._nodes += anchored.nodes + 1
        self._text += anchored.text
        self._aliased_nodes += anchored.nodes
        self._aliased_text += anchored.text
        lopsided = self._nodes > 1000 and self._aliased_nodes > 0.99 * self._nodes
        if lopsided or self._aliased_nodes > MAX_ALIASED_NODES or self._aliased_text > MAX_ALIASED_TEXT:
            raise self._error("document contains excessive aliasing", line)
        return _copy(anchored.value)

    def _scalar(self, event: Any) -> Any:
        self._text += len(event.value)
        if self._source and event.style == '"':
            self._refuse_escaped_slash(event)
        value = self._tagged(event) if event.tag else event.value if event.style else self._resolve(event.value)
        if type(value) is float and not math.isfinite(value):
            shown = "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"
            raise self._error(f"unsupported value: {shown}", event.start_mark.line, "json: ")
        return value

    def _refuse_escaped_slash(self, event: Any) -> None:
        """libyaml knows this escape, which some JSON writers use. The API server's older port of it does not."""
        start, end = event.start_mark, event.end_mark
        if "\\/" in self._source[start.index : end.index].replace("\\\\", ""):
            raise _syntax_error("found unknown escape character", start.line and start.line + 1)

    def _tagged(self, event: Any) -> Any:
        wanted, line = event.tag.removeprefix(_TAG), event.start_mark.line
        if wanted == "binary":
            try:
                return base64.b64decode(event.value.replace("\n", ""), validate=True).decode(errors="replace")
            except ValueError:
                raise self._error("!!binary value contains invalid base64 data", line) from None
        if wanted == "str" or wanted not in _TAG_NAMES.values():
            return event.value
        value = self._resolve(event.value)
        found = _TAG_NAMES.get(type(value))
        if found != wanted and (found, wanted) != ("int", "float"):
            raise self._error(f"cannot decode !!{found} `{event.value}` as a !!{wanted}", line)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._node(event, depth)
            value = self._node(start := self._next(), depth)
            line = start.start_mark.line
            if key == "<<" and type(event) is yaml.ScalarEvent and (event.implicit[0] or event.tag == _TAG + "merge"):
                self._merge(merged if self.own_keys_win else result, value, line)
            else:
                self._set(result, key, value, line)
        return merged | result if merged else result

    def _merge(self, result: dict[str, Any], sources: Any, line: int) -> None:
        """A merge overwrites the keys above it, and the first of several sources wins."""
        for source in reversed(sources) if type(sources) is list else [sources]:
            if type(source) is not dict:
                raise self._error("map merge requires map or sequence of maps as the value", line)
            if self.own_keys_win:
                result |= source
                continue
            for key, value in source.items():
                self._set(result, key, value, line)

    def _set(self, result: dict[str, Any], key: Any, value: Any, line: int) -> None:
        if key is None:
            raise self._error(
                f"unsupported map key of type: %!s(<nil>), key: <nil>, value: {_literal(value)}", line, ""
            )
        if type(key) in (dict, list):
            raise self._error(f"invalid map key: {_literal(key)}", line)
        name = key if type(key) is str else plain(key)
        if name in result:
            self.duplicates.append(f"line {line + 1}: key {_literal(key)} already set in map")
        result[name] = value
