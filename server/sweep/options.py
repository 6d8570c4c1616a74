"""What a user asks of a sweep, checked."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from ..control.rules import FaultRule, Match, Seconds


class SweepOptions(Match):
    limit: Annotated[int, Field(ge=1)] | None = None
    seed: int = 0
    only: dict[str, Any] | None = None  # the arguments of `fail`
    ignore: tuple[str, ...] = ()  # each a resource's plural, or `plural:path.to.field`
    patience: Seconds = 5  # for the cluster to reach the clean run's state

    @field_validator("ignore", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return (given,) if isinstance(given, str) else given

    @field_validator("only")
    @classmethod
    def _is_a_fault(cls, given: dict[str, Any] | None) -> dict[str, Any] | None:
        if given is not None:
            FaultRule.checked(given)
        return given
