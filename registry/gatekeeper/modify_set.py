"""ModifySet, which treats a list as a set."""

from typing import Any, Literal

from ..gocompat.values import equal
from ..meta.objects import Object, clone
from .errors import MutationError
from .model import Model
from .mutable import Mutable
from .mutator import BoundMutator, BoundSpec, Parameters
from .walk import MISSING


class Values(Model):
    from_list: list[Any] = []


class ModifySetParameters(Parameters):
    operation: Literal["merge", "prune"] = "merge"
    values: Values = Values()


class ModifySetSpec(BoundSpec):
    parameters: ModifySetParameters = ModifySetParameters()


class ModifySet(BoundMutator[ModifySetSpec]):
    """Appends the values that are missing, or removes every occurrence of them."""

    leaf_type = "set"

    def __init__(self, obj: Object) -> None:
        super().__init__(obj, ModifySetSpec.spec_of(obj))

    def write(self, old: Any, mutable: Mutable) -> Any:
        values = self.spec.parameters.values.from_list
        if old is not MISSING and not isinstance(old, list):
            raise MutationError(f"{self.path} is not a list of values, cannot treat it as a set")
        if self.spec.parameters.operation == "prune":
            return old if old is MISSING else [member for member in old if not _holds(values, member)]
        if old is MISSING:
            return clone(values)  # a new list keeps values that repeat
        members = list(old)
        for value in values:
            if not _holds(members, value):
                members.append(clone(value))
        return members


def _holds(members: list[Any], value: Any) -> bool:
    return any(equal(member, value) for member in members)
