"""Scalars as kustomize sees them: YAML 1.2, and remembering how they were spelled."""

import re
from dataclasses import dataclass
from typing import Any

from ...registry.gocompat.text import plain
from ...registry.schema.yaml_text import plain_scalar

ABSENT: Any = object()  # where there is no value, not even null
_DATE = re.compile(r"(\d{4}-[01]\d-[0-3]\d)(?: (\d\d:\d\d:\d\d))?")
_NEEDS_QUOTES = re.compile(r"[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]")


@dataclass(frozen=True)
class Spelled:
    """A scalar that does not print as it was written. `1.10` copied into a string must stay `1.10`."""

    value: Any
    text: str

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.value)


class BracedBlank(Spelled):
    """A value that is left out inside `{...}`. It is null until it is printed, and then empty text."""


class Folded(str):
    """Text that was written after `>`. Go's YAML library does not always print such text as it read it."""

    def printed(self) -> str:
        if " \n" in self or self.endswith(" ") or _NEEDS_QUOTES.search(self):
            return str(self)
        # It asks whether the first line is indented, where it should ask that of the next one.
        if self.lstrip("\n").startswith((" ", "\t")):
            return re.sub(r"(?m)^([^ \t\n].*)\n(\n*)(?=[^ \t\n])", lambda line: line[1] + (line[2] or " "), self)
        return re.sub(r"(?m)^[^ \t\n].*\n(?=\n*[ \t]|\n+\Z)", "\\g<0>\n", self)


def styled(value: Any, style: str, in_brackets: bool) -> Any:
    if style == ">" and isinstance(value, str):
        return Folded(value)
    return BracedBlank(None, "") if in_brackets and is_blank(value) else value


def in_style_of(old: Any, new: Any) -> Any:
    """Text that takes the place of other text is written in the same way."""
    return (Folded if isinstance(old, Folded) else str)(new) if isinstance(new, str) else new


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
    if isinstance(value, str):
        return str(value)
    return "null" if value is None else plain(value)


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Spelled) and value.value is None)


def is_blank(value: Any) -> bool:
    return isinstance(value, Spelled) and value.value is None and not value.text


def type_of(scalar: Any) -> type:
    value = scalar.value if isinstance(scalar, Spelled) else scalar
    return str if isinstance(value, str) else type(value)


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
    if isinstance(value, Folded):
        return value.printed()
    if isinstance(value, Spelled):
        value = "" if isinstance(value, BracedBlank) else value.value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value
