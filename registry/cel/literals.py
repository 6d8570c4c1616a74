"""What is wrong with the literals of a well-typed expression, and so would fail on every input."""

from collections.abc import Callable, Iterator

from .errors import EvalError, Issue
from .library.formatting import check_template
from .library.regex import compile_regex
from .library.times import parse_duration, parse_timestamp
from .tree import CALL, LIST, LITERAL, MAP, Node
from .types import OPTIONAL, Type

_PARSERS: dict[str, Callable[[str], object]] = {
    "duration": parse_duration,
    "timestamp": parse_timestamp,
    "matches": compile_regex,
}


def check_literals(node: Node, *, may_mix: bool = False) -> Iterator[Issue]:
    if node.kind == CALL and node.name in _PARSERS:
        argument = node.parts[node.member]
        if argument.kind == LITERAL and isinstance(argument.value, str):
            try:
                _PARSERS[node.name](argument.value)
            except EvalError:
                yield argument.position, f"invalid {node.name} argument"
    elif node.kind == CALL and node.name == "format":
        may_mix = True
        if node.parts[0].kind == LITERAL and node.parts[1].kind == LIST:
            yield from check_template(node)
    elif node.kind == LIST and not may_mix:
        yield from _mixed(node, range(len(node.parts)))[:1]
    elif node.kind == MAP and not may_mix:
        yield from _mixed(node, range(0, len(node.parts), 2)) + _mixed(node, range(1, len(node.parts), 2))
    for part in node.parts:
        yield from check_literals(part, may_mix=may_mix)


def _mixed(node: Node, indexes: range) -> list[Issue]:
    def type_at(index: int) -> Type:
        kind = node.parts[index].type
        return kind.params[0] if index in node.value and kind.name == OPTIONAL else kind

    return [
        (node.parts[index].position, f"expected type '{first}' but found '{type_at(index)}'")
        for index in indexes[1:]
        if (first := type_at(indexes[0])) != type_at(index)
    ]
