"""Prints JSON values as Go's YAML library does. That is a port of libyaml, so only key order and quoting are ours."""

import re
from collections.abc import Iterator
from functools import cmp_to_key
from typing import Any

import yaml

from ..gocompat.text import plain
from .scalars import go_number
from .yaml_scalars import plain_scalar

# Text that other YAML readers would take for a time, or for a number in base 60.
_AMBIGUOUS = re.compile(
    r"\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?"
    r"|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|<<",
    re.ASCII,
)


def write(value: Any) -> str:
    document = [yaml.DocumentStartEvent(), *_events(value), yaml.DocumentEndEvent()]
    events = [yaml.StreamStartEvent(), *document, yaml.StreamEndEvent()]
    text: str = yaml.emit(events, Dumper=yaml.CBaseDumper, allow_unicode=True)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def _events(value: Any) -> Iterator[yaml.Event]:
    if isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key in sorted(value, key=cmp_to_key(_compare_keys)):
            yield _scalar(key)
            yield from _events(value[key])
        yield yaml.MappingEndEvent()
    elif isinstance(value, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in value:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar(value)


def _scalar(value: Any) -> yaml.ScalarEvent:
    style = None
    if not isinstance(value, str):
        value = "null" if value is None else plain(go_number(value) if isinstance(value, float) else value)
    elif "\n" in value:
        style = "|"
    elif not isinstance(plain_scalar(value), str) or _AMBIGUOUS.fullmatch(value):
        style = '"'
    return yaml.ScalarEvent(None, None, (True, True), value, style=style)


def _compare_keys(left: str, right: str) -> int:
    """Keys are told apart where they first differ: punctuation, then numbers by their value, then letters."""
    common = next((index for index, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1]), None)
    if common is None:
        return len(left) - len(right)
    # Zeros count in the middle of a number, but not at its start.
    inside_number = left[:common].rstrip("0")[-1:].isdigit()
    return -1 if _rank(left[common:], inside_number) < _rank(right[common:], inside_number) else 1


def _rank(rest: str, inside_number: bool) -> tuple[bool, int, int, str]:
    digits = rest[: len(rest) - len(rest.lstrip("0123456789"))][:18]
    return rest[0].isalpha(), int(f"{inside_number:d}{digits}"), len(digits), rest[0]
