"""The base of every settings model: pydantic, reading keys and nulls as Go does."""

import re
from typing import Annotated, Any, Self

import pydantic
from pydantic.alias_generators import to_camel

from ...registry.gocompat.regex import compile_regex
from ..errors import ManifestError

Pairs = dict[str, Annotated[str, pydantic.BeforeValidator(lambda value: "" if value is None else value)]]


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _ignore_case_and_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        aliases = {field.alias.lower(): field.alias for field in cls.model_fields.values() if field.alias}
        return {aliases.get(key.lower(), key): value for key, value in given.items() if value is not None}

    @classmethod
    def parse(cls, document: Any, *, lenient: bool = False) -> Self:
        """With `lenient`, unknown fields are ignored and numbers pass for text, as in the settings of plugins."""
        try:
            document = {} if document is None else document
            return cls.model_validate(document, strict=not lenient, extra="ignore" if lenient else None)
        except pydantic.ValidationError as error:
            raise ManifestError("; ".join(map(_describe, error.errors()))) from error


def _describe(problem: Any) -> str:
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f'unknown field "{place}"'
    cause = "Input should be a map" if problem["type"] == "model_type" else problem["msg"]
    return f"{place}: {cause}" if place else cause


def required_text(pattern: str) -> str:
    """Some text that everything which fits the pattern contains. It may be empty."""
    return "" if re.search(r"[|(\[{\\]", pattern) else max(re.split(r".[?*]|[.+^$?*]", pattern), key=len)


def regex(pattern: str) -> Any:
    """A user's regular expression, in Go's syntax."""
    try:
        return compile_regex(pattern)
    except ValueError as error:
        raise ManifestError(str(error)) from error
