"""From a path in one of the server's messages to the keys and indexes that it stands for in an object."""

import re
from typing import Any

from ..registry.gocompat.text import plain

Steps = tuple[str | int, ...]

_SUBSCRIPT = re.compile(r'\[((?:[^\]"]|"(?:[^"\\]|\\.)*")*)\]')
_PAIR = re.compile(r'(\w*)=(?:"((?:[^"\\]|\\.)*)"|([^,]*))')


def steps_of(path: str, value: Any) -> Steps:
    """As far as the object has them. It knows `a.b[0]`, `labels[a.b/c]`, `labels.a.b/c` and `.ports[port=80]`."""
    steps: list[str | int] = []
    while path and (found := _key_in(value, path) if isinstance(value, dict) else _index_in(value, path)):
        step, path = found
        steps.append(step)
        value = value[step]
    return tuple(steps)


def _key_in(value: dict[str, Any], path: str) -> tuple[str, str] | None:
    """A key may have dots, so the longest that fits is taken."""
    path = path.removeprefix(".")
    for key in sorted(value, key=len, reverse=True):
        for written in (key, f"[{key}]"):
            if written and path.startswith(written) and path[len(written) : len(written) + 1] in ("", ".", "["):
                return key, path[len(written) :]
    return None


def _index_in(value: Any, path: str) -> tuple[int, str] | None:
    if not isinstance(value, list) or not (subscript := _SUBSCRIPT.match(path)):
        return None
    text, rest = subscript[1], path[subscript.end() :]
    if text.isdecimal():
        return (int(text), rest) if int(text) < len(value) else None
    wanted = {name: quoted or bare for name, quoted, bare in _PAIR.findall(text)}
    return next(((index, rest) for index, item in enumerate(value) if _has_keys(item, wanted)), None)


def _has_keys(item: Any, wanted: dict[str, str]) -> bool:
    """A key that the item leaves out, such as a port's protocol, was defaulted."""
    fields = item if isinstance(item, dict) else {"": item}
    stated = wanted.keys() & fields.keys()
    return bool(stated) and all(plain(fields[name]) == wanted[name] for name in stated)
