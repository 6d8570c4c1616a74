"""The interface that the four mutators share."""

from abc import ABC, abstractmethod
from copy import deepcopy
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import pydantic

from ..gocompat.text import quote
from ..gocompat.values import equal
from ..meta.objects import Object, dig
from .errors import MutationError
from .kinds import MUTATIONS, MutatorId
from .location import Item, Location
from .match import Match, MutationApplyTo
from .model import Model
from .mutable import Mutable, metadata_text
from .walk import Edit, Walk


class Spec(Model):
    match: Match = Match()
    location: str = ""


SpecType = TypeVar("SpecType", bound=Spec)


class Mutator(ABC, Generic[SpecType]):
    """Made from an object of the kind that has the class's name. Raises MutationError if that is not valid."""

    must_terminate = False  # what it writes is a string, so no other mutator's path may go on below it

    def __init__(self, obj: Object, spec: SpecType) -> None:
        self.id = MutatorId(MUTATIONS, type(self).__name__, "", metadata_text(obj, "name"))
        self.generation = dig(obj, "metadata", "generation") or 0
        self.spec = spec
        self.path = Location.parse(spec.location)
        self.must_exist: dict[int, bool] = {}
        if not self.path.nodes:
            raise MutationError("empty path: spec.location is required")

    def matches(self, mutable: Mutable) -> bool:
        return self.spec.match.holds(mutable)

    def mutate(self, mutable: Mutable) -> list[Edit]:
        """Change the object in place. The edits are empty if nothing changed."""
        return Walk(self.path, self.must_exist, lambda old: self.write(old, mutable)).run(mutable.obj)

    @abstractmethod
    def write(self, old: Any, mutable: Mutable) -> Any:
        """The new value for the end of the path. `old` may be MISSING, and must not be changed."""

    def differs_from(self, other: "Mutator[Any]") -> bool:
        return self.id != other.id or not equal(self.spec.model_dump(), other.spec.model_dump())

    def copy(self) -> Self:
        return deepcopy(self)

    def __str__(self) -> str:
        return f"{self.id.kind}/{self.id.namespace}/{self.id.name}:{self.generation}"


class PathTest(Model):
    sub_path: str = ""
    condition: Literal["MustExist", "MustNotExist"]


class Parameters(Model):
    path_tests: list[PathTest] = []


class BoundSpec(Spec):
    apply_to: list[MutationApplyTo] = pydantic.Field(min_length=1)
    parameters: Parameters = Parameters()


BoundSpecType = TypeVar("BoundSpecType", bound=BoundSpec)


class BoundMutator(Mutator[BoundSpecType]):
    """Changes the kinds in its `applyTo`, outside their metadata. Its path implies a schema for them."""

    leaf_type: ClassVar[str | None] = None  # None agrees with every type

    def __init__(self, obj: Object, spec: BoundSpecType) -> None:
        super().__init__(obj, spec)
        if self.path.nodes[0] == "metadata":
            raise MutationError(f"{self.id.kind.lower()} {self.id.name} can't change metadata")
        if self.leaf_type and isinstance(self.path.nodes[-1], Item):
            raise MutationError(f"final node in a {self.id.kind.lower()} location cannot be a keyed list")
        for test in spec.parameters.path_tests:
            self._add_path_test(Location.parse(test.sub_path), test.condition == "MustExist")

    def _add_path_test(self, sub_path: Location, must_exist: bool) -> None:
        shown = quote(str(sub_path))
        if not self.path.starts_with(sub_path):
            raise MutationError(f"subpath {shown} is not a prefix of location {quote(str(self.path))}")
        if self.must_exist.setdefault(len(sub_path.nodes), must_exist) != must_exist:
            raise MutationError(f"conflicting path test conditions: {shown} is marked both MustExist and MustNotExist")
        if must_exist and not all(self.must_exist.values()):
            raise MutationError(f"conflicting path test conditions: {shown} is marked MustExist after a MustNotExist")

    def refuse_changing_a_key(self) -> None:
        match self.path.nodes[-2:]:
            case (Item(key=key), last) if key == last:
                raise MutationError("invalid path format: changing the item key is not allowed")

    def matches(self, mutable: Mutable) -> bool:
        return any(entry.covers(mutable) for entry in self.spec.apply_to) and super().matches(mutable)
