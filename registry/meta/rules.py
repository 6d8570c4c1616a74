"""The vocabulary of validation. A rule takes a value and its path, and returns the errors that it finds.

Rules return lists, not generators, as they are called far more often than they fail.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeVarTuple

import orjson

from ..gocompat.text import byte_length
from . import names
from .field import FieldError, Path, duplicate, forbidden, invalid, not_supported, required, too_long, too_many
from .memo import remember
from .objects import Object, same

Context = TypeVarTuple("Context")

IMMUTABLE = "field is immutable"
NON_NEGATIVE = "must be greater than or equal to 0"
_LONGEST_REMEMBERED = 253
_LARGEST_REMEMBERED, _REMEMBERED_VALUES = 4096, 128
_URL_PATH = r"[A-Za-z0-9/\-._~%!$&'()*+,;=:]+"


def present(value: Any, path: Path, detail: str = "") -> list[FieldError]:
    """Neither absent nor empty."""
    return [] if value else [required(path, detail)]


def formatted(text: str, path: Path, form: names.Format) -> list[FieldError]:
    faults = _remembered_faults(form, text) if len(text) <= _LONGEST_REMEMBERED else form(text)
    return [invalid(path, text, fault) for fault in faults] if faults else []


@lru_cache(maxsize=1024)
def _remembered_faults(form: names.Format, text: str) -> Sequence[str]:
    """The same few names and labels come again and again."""
    return form(text)


def present_and_formatted(text: str | None, path: Path, form: names.Format, detail: str = "") -> list[FieldError]:
    return formatted(text, path, form) if text else [required(path, detail)]


def formatted_if_set(text: str | None, path: Path, form: names.Format) -> list[FieldError]:
    """For a plain string, where empty means unset."""
    return formatted(text, path, form) if text else []


def one_of(value: Any, path: Path, supported: Collection[str]) -> list[FieldError]:
    """None passes, as a pointer that is not set. The message lists `supported` in the order given."""
    return [] if value is None or value in supported else [not_supported(path, value, supported)]


def present_and_one_of(value: Any, path: Path, supported: Collection[str], detail: str = "") -> list[FieldError]:
    return one_of(value, path, supported) if value else [required(path, detail)]


def non_negative(number: int | None, path: Path) -> list[FieldError]:
    return [invalid(path, number, NON_NEGATIVE)] if number is not None and number < 0 else []


def in_range(number: int | None, path: Path, low: int, high: int) -> list[FieldError]:
    if number is None or low <= number <= high:
        return []
    return [invalid(path, number, f"must be between {low} and {high}, inclusive")]


def port_number(number: int | None, path: Path) -> list[FieldError]:
    return [] if number is None or 1 <= number <= 65535 else in_range(number, path, 1, 65535)


def port_number_or_name(port: int | str, path: Path) -> list[FieldError]:
    return formatted(port, path, names.port_name) if isinstance(port, str) else port_number(port, path)


def at_most_bytes(text: str | None, path: Path, limit: int) -> list[FieldError]:
    return [too_long(path, limit)] if text and len(text) * 4 > limit and byte_length(text) > limit else []


def at_most_items(items: Collection[Any] | None, path: Path, limit: int) -> list[FieldError]:
    return [too_many(path, len(items), limit)] if items and len(items) > limit else []


def immutable(value: Any, old: Any, path: Path, detail: str = IMMUTABLE) -> list[FieldError]:
    return [] if same(value, old) else [invalid(path, value, detail)]


def unique_by(items: Iterable[Any] | None, path: Path, key: str | None = None) -> list[FieldError]:
    """A Duplicate at `path[i].key` for each repeat; without a key, the items themselves are compared."""
    seen: set[Hashable] = set()
    errors = []
    for index, item in enumerate(items or ()):
        value = item if key is None else item.get(key, "")
        if value in seen:
            errors.append(duplicate(path[index] if key is None else path[index] / key, value))
        seen.add(value)
    return errors


def chosen(union: Object, members: Sequence[str]) -> list[str]:
    """The members of a union that are set, in the order given."""
    return [member for member in members if union.get(member) is not None]


def exactly_one_of(union: Object, path: Path, members: Sequence[str], *, none: str, several: str) -> list[FieldError]:
    """A Required if no member is set, and a Forbidden on each one after the first."""
    found = chosen(union, members)
    return [forbidden(path / member, several) for member in found[1:]] if found else [required(path, none)]


def each(
    items: Iterable[Any] | None, path: Path, rule: Callable[[Any, Path], Iterable[FieldError]]
) -> list[FieldError]:
    """Apply a rule to every item of a list."""
    errors: list[FieldError] = []
    for index, item in enumerate(items or ()):
        errors += rule(item, path[index])
    return errors


def remembered(
    rule: Callable[[Any, Path, *Context], Iterable[FieldError]],
) -> Callable[[Any, Path, *Context], list[FieldError]]:
    """For a rule that reads nothing but its arguments: a value that has passed it lately is not looked at again.

    So the parts of a template are checked once for all its pods, and an update pays only for the parts that it changes.
    """
    passed: dict[Hashable, None] = {}

    def check(value: Any, path: Path, *context: *Context) -> list[FieldError]:
        if (key := (orjson.dumps(value), context)) in passed:
            return []
        errors = list(rule(value, path, *context))
        if not errors and len(key[0]) <= _LARGEST_REMEMBERED:
            # orjson's result keeps the spare room of its buffer.
            remember(passed, (bytes(memoryview(key[0])), context), None, limit=_REMEMBERED_VALUES)
        return errors

    return check


def fully_qualified_name(text: str, path: Path) -> list[FieldError]:
    return _domain(text, path, 3, "three") if text else [required(path)]


def fully_qualified_domain(text: str, path: Path) -> list[FieldError]:
    if not text:
        return [required(path)]
    text = text.removesuffix(".")
    labels = ((label, names.dns_label(label)) for label in text.split("."))
    in_labels = (invalid(path, label, ",".join(faults)) for label, faults in labels if faults)
    return _domain(text, path, 2, "two") or list(in_labels)[:1]


def _domain(text: str, path: Path, segments: int, in_words: str) -> list[FieldError]:
    if faults := names.dns_subdomain(text):
        return [invalid(path, text, ",".join(faults))]
    if text.count(".") + 1 < segments:
        return [invalid(path, text, f"should be a domain with at least {in_words} segments separated by dots")]
    return []


def domain_prefixed_path(text: str, path: Path) -> list[FieldError]:
    if not text:
        return [required(path)]
    host, _, rest = text.partition("/")
    if not host or not rest:
        return [invalid(path, text, 'must be a domain-prefixed path (such as "acme.io/foo")')]
    errors = formatted(host, path, names.dns_subdomain)
    if not re.fullmatch(_URL_PATH, rest):
        errors.append(invalid(path, rest, names.explain("Invalid path", _URL_PATH)))
    return errors
