"""Rules as tables, for structs whose fields are mostly absent."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...meta import names
from ...meta.field import FieldError, Path, forbidden, required
from ...meta.objects import Object
from ...meta.rules import each, formatted, one_of

Rule = Callable[[Any, Path], Iterable[FieldError]]


def validate_fields(holder: Object, path: Path, rules: Mapping[str, Rule]) -> list[FieldError]:
    """Apply to each field that is set its rule, in the order of the table."""
    errors: list[FieldError] = []
    for name in filter(holder.__contains__, rules):
        if (value := holder[name]) is not None:
            errors += rules[name](value, path / name)
    return errors


def require(holder: Object, path: Path, *fields: str) -> list[FieldError]:
    if all(map(holder.get, fields)):
        return []
    return [required(path / name) for name in fields if not holder.get(name)]


def forbid(holder: Object, path: Path, fields: Iterable[str], why: str) -> list[FieldError]:
    return [forbidden(path / name, why) for name in fields if holder.get(name) is not None]


def struct(**rules: Rule) -> Rule:
    return lambda holder, path: validate_fields(holder, path, rules)


def with_fields(*fields: str) -> Rule:
    return lambda holder, path: require(holder, path, *fields)


def list_of(rule: Rule) -> Rule:
    return lambda items, path: each(items, path, rule)


def in_format(form: names.Format) -> Rule:
    return lambda text, path: formatted(text, path, form)


def among(*supported: str) -> Rule:
    return lambda value, path: () if value in supported else one_of(value, path, supported)
