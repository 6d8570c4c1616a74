"""What passes between the stages of the field manager."""

from collections.abc import Callable
from typing import NamedTuple

from ..meta.objects import Object
from .entries import APPLY, Owner, Owners
from .versions import Versions


class Write(NamedTuple):
    """Neither object has managedFields. No stage changes them, or `owners`, in place."""

    versions: Versions
    live: Object
    sent: Object  # the whole new object of an update, or the partial one of an apply
    owner: Owner
    owners: Owners
    now: str
    force: bool = True

    @property
    def is_apply(self) -> bool:
        return self.owner.operation == APPLY


class Outcome(NamedTuple):
    obj: Object
    owners: Owners  # a new dict, which the stages further out may change


Proceed = Callable[[Write], Outcome]
Stage = Callable[[Write, Proceed], Outcome]
