"""The base of the specs of Gatekeeper's kinds."""

from typing import Any, Literal, Self

import pydantic
from pydantic.alias_generators import to_camel

from ..meta.objects import Object
from .errors import MutationError
from .mutable import metadata_text

MAX_NAME = 63


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, frozen=True, strict=True, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given

    @classmethod
    def spec_of(cls, obj: Object) -> Self:
        """The checked spec of an object. Unknown fields are an error; a server has pruned them by now."""
        if len(metadata_text(obj, "name")) > MAX_NAME:
            raise MutationError(f"resource cannot have metadata.name larger than {MAX_NAME} char")
        return cls.parse(obj.get("spec") or {}, "spec", extra="forbid")

    @classmethod
    def parse(cls, value: Any, path: str, extra: Literal["ignore", "forbid"] = "ignore") -> Self:
        try:
            return cls.model_validate(value, extra=extra)
        except pydantic.ValidationError as error:
            raise MutationError("; ".join(_describe(problem, path) for problem in error.errors())) from error


def _describe(problem: Any, path: str) -> str:
    cause = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"]
    return f"{'.'.join(map(str, [path, *problem['loc']]))}: {cause}"
