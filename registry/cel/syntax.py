"""Parsing. This is the one module that knows cel-expr-python."""

import struct
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any

from ..schema.protobuf import unpacked, wire_fields
from .errors import CompileError
from .syntax_errors import reworded
from .tree import CALL, HAS, LIST, LITERAL, LOOP, MAP, NAME, SELECT, Node
from .values import Uint

MAX_LENGTH = 100_000
_MAX_DEPTH, _MAX_NODES = 150, 10_000
_MISSING = (
    "compilation failed: kubesim needs the package cel-expr-python for CEL, "
    "which exists for Python 3.11 to 3.14 on glibc Linux, macOS and Windows x64"
)

_Message = dict[int, Any]  # a protobuf message's fields by number; the last of a repeated one


@lru_cache(maxsize=2048)
def parse(text: str, *, bindings: bool = False) -> Node:
    """The tree is shared, so never change it. With `bindings`, `cel.bind` is a macro."""
    if len(text) > MAX_LENGTH:
        why = f"expression code point size exceeds limit: size: {len(text)}, limit {MAX_LENGTH}"
        raise CompileError(f"compilation failed: ERROR: <input>:-1:0: {why}")
    tree = _read(text, bindings)
    return tree if (other := _respelled(text, tree)) == text else _read(other, bindings)


def _read(text: str, bindings: bool) -> Node:
    try:
        wrapped = _parser(bindings).compile(text, disable_check=True).serialize()
    except RuntimeError as error:
        raise reworded(text, str(error)) from None
    parsed = _message(_message(wrapped)[2])  # a cel.expr.ParsedExpr inside an Any
    positions = _repeated(parsed[3])[4]
    if len(positions) > _MAX_NODES:
        raise CompileError(f"compilation failed: kubesim takes no expression with more than {_MAX_NODES} parts")
    return _Reader(text, {entry[1]: entry.get(2, 0) for entry in map(_message, positions)}).read(parsed[2], 0)


def _respelled(text: str, tree: Node) -> str:
    """The library knows `exists_one` with two variables only as `existsOne`. A space keeps the positions."""
    for node in tree.walk():
        if node.kind == CALL and node.name == "exists_one" and len(node.parts) == 4:
            start = text.rfind(node.name, 0, node.position)
            text = text[:start] + text[start:].replace(node.name, "existsOne ", 1)
    return text


@cache
def _parser(bindings: bool) -> Any:
    try:
        from cel_expr_python import cel
    except ImportError:
        raise CompileError(_MISSING) from None
    macros = ["optional", "two-var-comprehensions", *(["bindings"] if bindings else [])]
    return cel.NewEnv(config=cel.NewEnvConfigFromYaml(f"extensions: {[{'name': name} for name in macros]}"))


def _message(data: bytes) -> _Message:
    return {number: content for number, _, content in wire_fields(data)}


def _repeated(data: bytes) -> dict[int, list[Any]]:
    fields = defaultdict(list)
    for number, _, content in wire_fields(data):
        fields[number].append(content)
    return fields


def _constant(data: bytes) -> Any:
    ((number, content),) = _message(data).items()
    match number:
        case 1:
            return None
        case 2:
            return bool(content)
        case 3:
            return content - 2**64 * (content >= 2**63)
        case 4:
            return Uint(content)
        case 5:
            return struct.unpack("<d", content)[0]
        case 6:
            return content.decode(errors="replace")
    return content


class _Reader:
    """The numbers are those of the fields in cel/expr/syntax.proto."""

    def __init__(self, text: str, positions: dict[int, int]) -> None:
        self._text = text
        self._positions = positions

    def read(self, data: bytes, depth: int) -> Node:
        expression = _message(data)
        at = self._positions.get(expression.pop(2, 0), 0)
        if depth > _MAX_DEPTH:
            raise CompileError.of(self._text, [(at, f"kubesim takes no expression more than {_MAX_DEPTH} levels deep")])
        ((number, body),) = expression.items()
        if number == 3:
            return Node(LITERAL, at, value=_constant(body))
        node, parts = self._outline(number, _repeated(body), at)
        node.parts = tuple([self.read(part, depth + 1) for part in parts])
        return node

    def _outline(self, number: int, fields: dict[int, list[Any]], at: int) -> tuple[Node, list[bytes]]:
        def text(field: int) -> str:
            return b"".join(fields[field]).decode()

        match number:
            case 4:
                return Node(NAME, at, text(1)), []
            case 5 if self._text[at : at + 2] == ".`":
                raise CompileError.of(self._text, [(at + 1, "unsupported syntax: '`'")])
            case 5:
                return Node(HAS if any(fields[3]) else SELECT, at, text(2)), fields[1]
            case 6:
                return Node(CALL, at, text(2), member=bool(fields[1])), fields[1] + fields[3]
            case 7:
                return Node(LIST, at, value=frozenset(unpacked(b"".join(fields[2])))), fields[1]
            case 8 if text(1):
                at = self._text.find("{", at)
                raise CompileError.of(self._text, [(at, f"undeclared reference to '{text(1)}' (in container '')")])
            case 8:
                entries = [_message(entry) for entry in fields[2]]
                optional = frozenset(2 * index + 1 for index, entry in enumerate(entries) if entry.get(5))
                return Node(MAP, at, value=optional), [entry[field] for entry in entries for field in (3, 4)]
        variables = tuple(filter(None, (text(1), text(8))))
        return Node(LOOP, at, text(3), value=variables), [fields[field][0] for field in (2, 4, 5, 6, 7)]
