"""ExpansionTemplate, which predicts the objects that a workload will make."""

from dataclasses import replace

import pydantic

from ..gocompat.text import quote
from ..meta.objects import Object, clone, dig, join_api_version
from .errors import MutationError
from .match import ApplyTo
from .model import Model
from .mutable import OPERATIONS, Gvk, Mutable, metadata_text


class GeneratedKind(Model):
    group: str = ""
    version: str = ""
    kind: str = ""

    @property
    def gvk(self) -> Gvk:
        return Gvk(self.group, self.version, self.kind)


class ExpansionTemplate(Model):
    apply_to: list[ApplyTo] = pydantic.Field(min_length=1)
    template_source: str = pydantic.Field(min_length=1)
    generated: GeneratedKind = pydantic.Field(alias="generatedGVK")
    enforcement_action: str = ""

    @pydantic.model_validator(mode="after")
    def _check(self) -> "ExpansionTemplate":
        if not any(self.generated.gvk):
            raise ValueError("ExpansionTemplate has empty generatedGVK field")
        if self.applies_to(self.generated.gvk):
            raise ValueError(f"ExpansionTemplate generates {self.generated.kind}, but also applies to that same GVK")
        return self

    @classmethod
    def read(cls, obj: Object) -> "ExpansionTemplate":
        if len(metadata_text(obj, "name")) >= 64:
            raise MutationError("ExpansionTemplate name must be less than 64 characters")
        return cls.spec_of(obj)

    def applies_to(self, gvk: Gvk) -> bool:
        return any(entry.lists(gvk) for entry in self.apply_to)

    def generate(self, parent: Mutable) -> Mutable:
        source = dig(parent.obj, *self.template_source.split("."))
        if not isinstance(source, dict):
            raise MutationError(f"could not find source field {quote(self.template_source)} in resource {parent}")
        group, version, kind = self.generated.gvk
        child = clone(source) | {"apiVersion": join_api_version(group, version), "kind": kind}
        child["metadata"] = _metadata(child, parent)
        return replace(parent, obj=child, source="Generated", operations=OPERATIONS)


def find_cycles(templates: dict[str, ExpansionTemplate]) -> list[str]:
    """The names of the templates that would expand, through others, what they have generated themselves."""
    following = {
        name: {other for other in templates if templates[other].applies_to(template.generated.gvk)}
        for name, template in templates.items()
    }
    return [name for name in templates if name in _reachable(following[name], following)]


def _reachable(names: set[str], following: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    while names:
        reached |= names
        names = {after for name in names for after in following[name]} - reached
    return reached


def _metadata(child: Object, parent: Mutable) -> Object:
    metadata: Object = child["metadata"] if isinstance(child.get("metadata"), dict) else {}
    parent_name = metadata_text(parent.obj, "name")
    metadata["name"] = f"{parent_name}-{child['kind']}".lower()
    if parent.namespace:
        metadata["namespace"] = metadata_text(parent.namespace, "name")
    if parent_name:
        _add_owner(metadata, {"apiVersion": parent.obj["apiVersion"], "kind": parent.obj["kind"], "name": parent_name})
    return metadata


def _add_owner(metadata: Object, owner: Object) -> None:
    owners = given if isinstance(given := metadata.get("ownerReferences"), list) else []
    if not any(isinstance(other, dict) and owner.items() <= other.items() for other in owners):
        metadata["ownerReferences"] = [*owners, owner | {"uid": ""}]
