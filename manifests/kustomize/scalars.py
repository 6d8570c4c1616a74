"""Scalars as kustomize sees them: YAML 1.2, and remembering how they were spelled."""

import re
from dataclasses import dataclass
from typing import Any

from ...registry.gocompat.text import plain
from ...registry.schema.yaml_text import plain_scalar

_DATE = re.compile(r"(\d{4}-[01]\d-[0-3]\d)(?: (\d\d:\d\d:\d\d))?")


@dataclass(frozen=True)
class Spelled:
    """A scalar that does not print as it was written. `1.10` copied into a string must stay `1.10`."""

    value: Any
    text: str

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.value)


def resolve(text: str) -> Any:
    """The meaning of an unquoted scalar."""
    if date := _DATE.fullmatch(text):
        return Spelled(f"{date[1]}T{date[2] or '00:00:00'}Z", text)
    value = plain_scalar(text)
    if isinstance(value, bool) and text.lower() not in ("true", "false"):
        return text
    return value if text_of(value) == text else Spelled(value, text)


def text_of(value: Any) -> str:
    """A scalar as it was written. Maps and lists have no text."""
    if isinstance(value, Spelled):
        return value.text
    if isinstance(value, dict | list):
        return ""
    return "null" if value is None else plain(value)


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Spelled) and value.value is None)


def is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def text_at(mapping: Any, key: str) -> str:
    """The text of a field, which is empty if the field is missing or null."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return "" if is_null(value) else text_of(value)


def texts_of(mapping: Any) -> dict[str, str]:
    return {key: text_of(value) for key, value in mapping.items()} if isinstance(mapping, dict) else {}


def to_json(value: Any) -> Any:
    """A copy that is plain JSON data."""
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, Spelled):
        value = value.value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value
