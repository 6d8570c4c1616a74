"""Assign and AssignMetadata, which write a value that is given, copied from the metadata, or looked up."""

from typing import Any, Literal

import pydantic

from ..meta.objects import Object, clone
from .errors import MutationError
from .external_data import ExternalData, Placeholder
from .location import Item
from .model import Model
from .mutable import Mutable, metadata_text
from .mutator import BoundMutator, BoundSpec, Mutator, Parameters, Spec
from .walk import MISSING


class FromMetadata(Model):
    field: Literal["name", "namespace"]


class Value(Model):
    value: Any = None
    from_metadata: FromMetadata | None = None
    external_data: ExternalData | None = None

    @pydantic.model_validator(mode="after")
    def _check(self) -> "Value":
        if len(self.model_fields_set) != 1:
            raise ValueError("assign must set exactly one of `externalData`, `value` or `fromMetadata`")
        return self

    def replacing(self, old: Any, mutable: Mutable) -> Any:
        if self.from_metadata:
            return metadata_text(mutable.obj, self.from_metadata.field)
        if not self.external_data:
            return clone(self.value)
        if old is MISSING:
            old = mutable.username if self.external_data.data_source == "Username" else ""
        if not isinstance(old, str | Placeholder):
            raise MutationError("value assigned to external data placeholder is not a string")
        return Placeholder(self.external_data, old if isinstance(old, str) else old.key)


class AssignParameters(Parameters):
    assign: Value


class AssignSpec(BoundSpec):
    parameters: AssignParameters


class Assign(BoundMutator[AssignSpec]):
    """Overwrites a field, or a whole element of a list."""

    def __init__(self, obj: Object) -> None:
        super().__init__(obj, AssignSpec.spec_of(obj))
        self.refuse_changing_a_key()
        assign, last = self.spec.parameters.assign, self.path.nodes[-1]
        self.must_terminate = assign.external_data is not None
        if isinstance(last, Item) and last.value is None:
            raise MutationError("can't append to a globbed list")
        if isinstance(last, Item) and not last.fits(assign.value):
            raise MutationError(f"only a value that is a map with {last.key}: {last.value} can be put into this list")

    def write(self, old: Any, mutable: Mutable) -> Any:
        return self.spec.parameters.assign.replacing(old, mutable)


class AssignMetadataParameters(Model):
    assign: Value


class AssignMetadataSpec(Spec):
    parameters: AssignMetadataParameters


class AssignMetadata(Mutator[AssignMetadataSpec]):
    """Adds one label or annotation, unless it is there."""

    def __init__(self, obj: Object) -> None:
        super().__init__(obj, AssignMetadataSpec.spec_of(obj))
        assign, (*parents, last) = self.spec.parameters.assign, self.path.nodes
        self.must_terminate = assign.external_data is not None
        self.must_exist[len(self.path.nodes)] = False
        if parents not in (["metadata", "labels"], ["metadata", "annotations"]) or isinstance(last, Item):
            raise MutationError(f"invalid location for assignmetadata {self.id.name}: {self.spec.location}")
        if assign.external_data and assign.external_data.data_source != "Username":
            raise MutationError(f"only username data source is supported for assignmetadata {self.id.name}")
        if not isinstance(assign.value, str | None):
            raise MutationError("spec.parameters.assign.value field must be a string for AssignMetadata")

    def write(self, old: Any, mutable: Mutable) -> Any:
        return self.spec.parameters.assign.replacing(old, mutable)
