"""What a user asks of faults and of chaos, checked."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from .verbs import WRITES, Verb

Seconds = Annotated[float, Field(ge=0, le=3600)]


class Match(BaseModel):
    """Which requests. Whatever is left out matches anything."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    verb: Verb | Annotated[tuple[Verb, ...], Field(min_length=1)] | None = None
    resource: str | None = None
    subresource: str | None = None
    namespace: str | None = None
    name: str | None = None
    user: str | None = None

    @property
    def verbs(self) -> tuple[Verb, ...] | None:
        return (self.verb,) if isinstance(self.verb, str) else self.verb

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise ValueError(explain(error)) from None


class FaultRule(Match):
    status: Annotated[int, Field(ge=400, le=599)] | None = None
    message: str = ""
    retry_after: Annotated[int, Field(ge=1, le=3600)] | None = None
    delay: Seconds = 0
    lose_answer: bool = False
    lag: Seconds = 0
    crash: bool = False
    times: Annotated[int, Field(ge=1)] | None = None
    after: Annotated[int, Field(ge=0)] = 0

    @property
    def verbs(self) -> tuple[Verb, ...] | None:
        return super().verbs or (("watch",) if self.lag else WRITES if self.crash else None)

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if not (self.status or self.delay or self.lose_answer or self.lag or self.crash):
            raise ValueError("a fault needs a status, a delay or lose_answer, or else lag or crash")
        if self.lag and (self.verbs != ("watch",) or self.status):
            raise ValueError("lag is for watches only, and goes with no status")
        if self.crash and (not {*(self.verbs or ())} <= {*WRITES} or self.status or self.lose_answer):
            raise ValueError("crash is for writes only, and goes with neither a status nor lose_answer")
        if self.retry_after and not self.status:
            raise ValueError("retry_after needs a status, such as 429")
        return self


class ChaosRule(Match):
    seed: int
    rate: Annotated[float, Field(ge=0, le=1)] = 0.1


def explain(error: ValidationError) -> str:
    """In one line, without pydantic's links."""
    faults = {str(fault["loc"][0]) if fault["loc"] else "": fault["msg"] for fault in reversed(error.errors())}
    return "; ".join(f"{name}: {why}" if name else why.removeprefix("Value error, ") for name, why in faults.items())
