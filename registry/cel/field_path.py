"""Paths such as `.spec.ports['a.b']`, which must lead to a field of a schema."""

import re

from ..meta.field import Path
from ..meta.objects import Object

_TOKEN = re.compile(r"[.\[\]]|'.*?(?<!\\)'|'.*|[^.\[\]]+", re.DOTALL)
_ESCAPES = dict(zip("abfnrtv'\\", "\a\b\f\n\r\t\v'\\", strict=True))
_NO_FIELD = "does not refer to a valid field"


def resolve_field_path(text: str, schema: Object, *, brackets: bool = True) -> tuple[Path, Object]:
    """The path as messages print it, and the field's schema. Raises ValueError."""
    path, tokens = Path(), _TOKEN.findall(text)[::-1]

    def take() -> str:
        if not tokens:
            raise ValueError("unexpected end of JSON path")
        return str(tokens.pop())

    while tokens:
        opening = take()
        if opening not in ("[", "."):
            raise ValueError(f"expected [ or . but got: {opening}")
        if opening == "[" and not brackets:
            raise ValueError("array notation is not allowed")
        name = _unquoted(take()) if opening == "[" else take()
        if name in (schema.get("properties") or ()):
            path, schema = path / name, schema["properties"][name]
        elif "additionalProperties" in schema and not schema.get("properties"):
            path, schema = path[name], values if isinstance(values := schema["additionalProperties"], dict) else {}
        else:
            raise ValueError(_NO_FIELD)
        if opening == "[" and (closing := take()) != "]":
            raise ValueError(f"expected ] but got {closing}")
    return path, schema


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] != "'" or token[-1] != "'":
        raise ValueError(f"expected single quoted string but got {token}")
    if unknown := [escape for escape in re.findall(r"\\.", token[1:-1]) if escape[1] not in _ESCAPES]:
        raise ValueError(f"invalid string literal: invalid escape char {unknown[-1]}")
    return re.sub(r"\\(.)", lambda escape: _ESCAPES[escape[1]], token[1:-1])
