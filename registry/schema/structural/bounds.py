"""The keywords that judge one value without looking inside it. `name` is the value's path, as messages print it."""

from typing import Any

from ...gocompat.regex import compile_regex
from ...gocompat.text import dump_json, plain, quote
from ...gocompat.values import equal
from ...meta.field import Errors, FieldError, Path, invalid, not_supported, too_long, too_many, type_invalid
from ...meta.objects import Object
from ...versions.features import Features
from .formats import format_check
from .number_formats import check_range
from .structure import Schema

JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_GO_FORMATS = {int: "int64", float: "float64"}
_LARGEST_EXACT = 2**53 - 1


def below(root: Path, name: str) -> Path:
    return root / name.removeprefix(".") if name not in ("", ".") else root


def check_type(value: Any, schema: Schema, form: str, root: Path, name: str) -> Errors:
    """`form` is the schema's format, if it counts."""
    types, found = schema.types, JSON_TYPES.get(type(value), "null")
    if found in types or (found == "integer" and "number" in types):
        return
    if found == "number" and "integer" in types and _is_whole(value):
        return
    if value is None:
        if types and not schema.nullable:
            yield _wrong_type(root, name, ",".join(types), found)
    elif form:
        if found not in ("string", "array"):
            yield _wrong_type(root, name, form, _GO_FORMATS.get(type(value), ""))
        elif "integer" in types or "number" in types:
            yield _wrong_type(root, name, ",".join(types), found)
    elif types:
        yield _wrong_type(root, name, ",".join(types), found)


def _wrong_type(root: Path, name: str, wanted: str, found: str) -> FieldError:
    return type_invalid(below(root, name), found, f"{name} in body must be of type {wanted}: {quote(found)}")


def _should(root: Path, name: str, value: Any, demand: str) -> FieldError:
    return invalid(below(root, name), value, f"{name} in body should {demand}")


def check_string(text: str, keywords: Object, root: Path, name: str, features: Features | None) -> Errors:
    if len(text) > keywords.get("maxLength", len(text)):
        yield too_long(below(root, name), keywords["maxLength"])
    elif len(text) < keywords.get("minLength", 0):
        yield _should(root, name, text, f"be at least {keywords['minLength']} chars long")
    elif "pattern" in keywords and not compile_regex(keywords["pattern"]).search(text):
        yield _should(root, name, text, f"match '{keywords['pattern']}'")
    if "format" in keywords and (fits := format_check(keywords["format"], features)) and not fits(text):
        yield _wrong_type(root, name, keywords["format"], text)


def check_number(number: float, keywords: Object, root: Path, name: str, in_range: bool) -> Errors:
    """With `in_range`, the number and its bounds must fit the node's type and format."""
    if in_range:
        yield from check_range(number, "", keywords, root, name)
    for keyword in ("multipleOf", "minimum", "maximum"):
        if keyword not in keywords:
            continue
        faults = list(check_range(keywords[keyword], keyword, keywords, root, name)) if in_range else []
        yield from faults
        yield from _check_bound(float(number) if faults else number, keyword, keywords, root, name)


def _check_bound(number: float, keyword: str, keywords: Object, root: Path, name: str) -> Errors:
    """The real server cuts the fraction off a bound before it compares an integer with it."""
    bound = (_go_integer if type(number) is int else float)(keywords[keyword])
    if keyword != "multipleOf":
        sign, relation = (-1, "greater") if keyword == "minimum" else (1, "less")
        exclusive = keywords.get(f"exclusive{keyword.title()}")
        if sign * number > sign * bound or (exclusive and number == bound):
            yield _should(root, name, number, f"be {relation} than {'' if exclusive else 'or equal to '}{plain(bound)}")
    elif bound <= 0:
        why = f"factor MultipleOf declared for {name} must be positive: {plain(bound)}"
        yield invalid(below(root, name), bound, why)
    elif not _is_multiple(number, bound):
        yield _should(root, name, number, f"be a multiple of {plain(bound)}")


def _go_integer(number: float) -> float:
    return int(number) if abs(number) < 2**63 else -(2**63)


def _is_multiple(number: float, factor: float) -> bool:
    if type(number) is int:
        return number % factor == 0
    return _is_whole(1 / factor * number if factor < 1 else number / factor)


def _is_whole(number: float) -> bool:
    """With Go's allowance for rounding, which only a positive number just above a whole one gets."""
    if not abs(number) <= _LARGEST_EXACT:
        return False
    whole = int(number)
    return number == whole or (whole > 0 and (number - whole) / (number + whole) < 1e-9)


def check_size(size: int, keywords: Object, root: Path, name: str, of: str) -> Errors:
    """`of` is "Items" or "Properties"."""
    if size < (least := keywords.get(f"min{of}", 0)):
        yield _should(root, name, size, f"have at least {least} {of.lower()}")
    if size > (most := keywords.get(f"max{of}", size)):
        yield too_many(below(root, name), size, most)


def check_enum(value: Any, choices: list[Any], root: Path, name: str) -> Errors:
    if value is None or not any(_is_choice(value, choice) for choice in choices):
        listed = (choice if type(choice) is str else dump_json(choice, sort_keys=True).decode() for choice in choices)
        yield not_supported(below(root, name), value, listed)


def _is_choice(value: Any, choice: Any) -> bool:
    return int(value) == choice if type(value) is float and type(choice) is int else equal(value, choice)
