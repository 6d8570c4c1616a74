"""Parsed JSON as Go sees it: its equality, its types' names and its literal syntax."""

from typing import Any

import orjson

from .text import plain, quote

_GO_TYPES = {
    dict: "map[string]interface {}",
    list: "[]interface {}",
    str: "string",
    bool: "bool",
    int: "int64",
    float: "float64",
    type(None): "<nil>",
}


def equal(left: Any, right: Any) -> bool:
    """Python's `==`, except that `true` is not 1."""
    return bool(left == right) and (type(left) is str or _same_booleans(left, right))


def _same_booleans(left: Any, right: Any) -> bool:
    kind = type(left)
    if kind is not dict and kind is not list:
        return (kind is bool) == (type(right) is bool)
    if left is right or orjson.dumps(left) == orjson.dumps(right):
        return True
    if kind is list:
        return all(map(_same_booleans, left, right))
    return all(_same_booleans(value, right[name]) for name, value in left.items())


def go_type(value: Any) -> str:
    """Go's `%T`."""
    return _GO_TYPES[type(value)]


def go_syntax(value: Any) -> str:
    """Go's `%#v`."""
    if isinstance(value, dict):
        return go_type(value) + "{" + ", ".join(f"{quote(key)}:{go_syntax(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return go_type(value) + "{" + ", ".join(map(go_syntax, value)) + "}"
    return "interface {}(nil)" if value is None else quote(value) if isinstance(value, str) else plain(value)
