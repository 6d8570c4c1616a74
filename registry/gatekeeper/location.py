"""The location language: `spec.containers[name: *].image`."""

import re
from dataclasses import dataclass
from typing import Any

from ..gocompat.text import quote
from .errors import MutationError

MAX_NODES = 100
_BARE = r"[A-Za-z_-][A-Za-z0-9_-]*"
_NAME = rf"""{_BARE}|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_SPACE = r"[ \t\r\n]*"
_ITEM = _SPACE.join([r"\[", f"(?P<key>{_NAME})", ":", rf"(?P<value>{_NAME}|[0-9]{{1,18}}|\*)", r"\]", ""])
_STEP = re.compile(rf"{_SPACE}(?P<name>{_NAME}){_SPACE}(?:{_ITEM})?(?P<end>\.|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Item:
    """`[key: value]`, the elements of a list that have this value; None is the glob, which means all of them."""

    key: str
    value: str | int | None

    def fits(self, element: Any) -> bool:
        if self.value is None:
            return True
        found = element.get(self.key) if isinstance(element, dict) else None
        return bool(found == self.value) and not isinstance(found, bool)


Node = str | Item  # a string is a field of a map


@dataclass(frozen=True)
class Location:
    nodes: tuple[Node, ...]

    @classmethod
    def parse(cls, text: str) -> "Location":
        nodes: list[Node] = []
        position, more = 0, bool(text.strip(" \t\r\n"))
        while more:
            step = _STEP.match(text, position)
            if not step:
                raise MutationError(
                    f"invalid location {quote(text)}: expected a name or name[key: value] at offset {position}; "
                    "a name that starts with a digit or holds other characters than letters, _ and - needs quotes"
                )
            nodes.append(_unquote(step["name"]))
            if step["key"]:
                nodes.append(Item(_unquote(step["key"]), _key_value(step["value"])))
            if len(nodes) > MAX_NODES:
                raise MutationError(f"invalid location: it has more than {MAX_NODES} nodes")
            position, more = step.end(), bool(step["end"])
        return cls(tuple(nodes))

    def starts_with(self, prefix: "Location") -> bool:
        return self.nodes[: len(prefix.nodes)] == prefix.nodes

    def __str__(self) -> str:
        return "".join(map(_show, self.nodes)).removeprefix(".")


def _unquote(name: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", name[1:-1]) if name[0] in "\"'" else name


def _key_value(text: str) -> str | int | None:
    return None if text == "*" else int(text) if text.isdigit() else _unquote(text)


def _show(node: Node) -> str:
    if isinstance(node, str):
        return f".{_show_name(node)}"
    value = _show_name(node.value) if isinstance(node.value, str) else "*" if node.value is None else node.value
    return f"[{_show_name(node.key)}: {value}]"


def _show_name(name: str) -> str:
    return name if re.fullmatch(_BARE, name) else '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
