"""How a call reads in a trace. Objects are only named, since one may be a Secret."""

import os
from collections.abc import Mapping
from datetime import timedelta
from types import FrameType

import orjson

_LONGEST_TEXT = 80


def call_text(name: str, arguments: tuple[object, ...], options: Mapping[str, object]) -> str:
    shown = [*map(_brief, arguments), *[f"{option}={_brief(value)}" for option, value in options.items()]]
    return f"{name}({', '.join(shown)})"


def control_text(name: str, body: bytes) -> str:
    try:
        options = orjson.loads(body)
    except ValueError:
        options = {}
    return call_text(name[:_LONGEST_TEXT], (), options if isinstance(options, dict) else {})


def place_of(caller: FrameType) -> str:
    return f"{os.path.basename(caller.f_code.co_filename)}:{caller.f_lineno}"


def _brief(value: object) -> str:
    if isinstance(value, str):
        is_manifest = "\n" in value or "{" in value
        return "…" if is_manifest or len(value) > _LONGEST_TEXT else f'"{value}"'
    if isinstance(value, dict):
        meta = value.get("metadata")
        name = meta.get("name") or meta.get("generateName") if isinstance(meta, dict) else None
        return f"{value['kind']} {name}" if name and "kind" in value else "{…}"
    if isinstance(value, os.PathLike):
        return f'"{os.path.basename(value)}"'
    if value is None or isinstance(value, int | float | timedelta):
        return str(value)
    return "[…]" if isinstance(value, list | tuple) else getattr(value, "__name__", type(value).__name__)
