"""The steps of a field path: how FieldsV1 spells them, and how messages print and order them."""

from collections.abc import Iterator
from typing import Any

import orjson

from ..gocompat.text import dump_json, plain, quote
from .fieldset import LEAF, SELF, Steps, Tree, is_member, with_self

_KINDS = "fkvi"  # a field, a list element's key, a set's value, an index: also their order
_VALUE_RANKS = {int: 0, float: 0, str: 1, bool: 2}


def key_step(key: dict[str, Any]) -> str:
    if float in map(type, key.values()):
        key = {name: _whole(value) for name, value in key.items()}
    return "k:" + dump_json(key, sort_keys=True).decode()


def value_step(value: Any) -> str:
    return "v:" + dump_json(_whole(value), sort_keys=True).decode()


def _whole(value: Any) -> Any:
    """80 and 80.0 name the same element."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**63 else value


def parse_tree(fields: Any) -> Tree:
    """A client's FieldsV1 in the one spelling that set operations rely on. Raises ValueError."""
    if not isinstance(fields, dict):
        raise ValueError(f"expected an object, found {plain(fields)}")
    tree: Tree = {}
    for text, below in fields.items():
        subtree = parse_tree(below)
        if text != SELF and (step := _parse_step(text)):
            tree[step] = (with_self(subtree) if SELF in below else subtree) or LEAF
    return tree


def _parse_step(text: str) -> str | None:
    """None for a kind of step that a later Kubernetes may have added."""
    if text[1:2] != ":":
        raise ValueError(f"parsing key as path element: missing colon: {text}")
    if text[0] == "k":
        key = orjson.loads(text[2:])
        if not isinstance(key, dict):
            raise ValueError(f"parsing key as path element: not an object: {text}")
        return key_step(key)
    if text[0] == "v":
        return value_step(orjson.loads(text[2:]))
    if text[0] == "i":
        return f"i:{int(text[2:])}"
    return text if text[0] == "f" else None


def show_path(steps: Steps) -> str:
    """Such as `.spec.containers[name="web"].image`."""
    return "".join(map(show_step, steps))


def show_step(step: str) -> str:
    kind, text = step[0], step[2:]
    if kind == "k":
        return "[" + ",".join(f"{name}={_show_value(value)}" for name, value in orjson.loads(text).items()) + "]"
    if kind == "v":
        return f"[={_show_value(orjson.loads(text))}]"
    return f"[{text}]" if kind == "i" else f".{text}"


def _show_value(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(_show_value, value)) + "]"
    if isinstance(value, dict):
        return "".join(f"{name}={_show_value(item)}" for name, item in value.items())
    return "null" if value is None else quote(value) if isinstance(value, str) else plain(value)


def ordered_members(tree: Tree, prefix: Steps = ()) -> Iterator[Steps]:
    """The members as conflicts list them: those of one level, then what is under each."""
    steps = sorted(tree.keys() - {SELF}, key=_step_rank)
    yield from ((*prefix, step) for step in steps if is_member(tree[step]))
    for step in steps:
        yield from ordered_members(tree[step], (*prefix, step))


def _step_rank(step: str) -> tuple[int, Any]:
    kind, text = _KINDS.find(step[0]), step[2:]
    if step[0] == "k":
        return kind, [(name, _value_rank(value)) for name, value in orjson.loads(text).items()]
    return kind, _value_rank(orjson.loads(text)) if step[0] == "v" else text


def _value_rank(value: Any) -> tuple[int, Any]:
    rank = _VALUE_RANKS.get(type(value))
    return (len(_VALUE_RANKS), plain(value)) if rank is None else (rank, value)
