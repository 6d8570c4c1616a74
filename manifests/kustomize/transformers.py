"""The transformers that write one value into every field that their field specs name."""

from collections.abc import Iterator
from typing import Any, Literal

from ..errors import ManifestError, located
from .collection import Query, Resources, names
from .fieldspec import FieldSpec, Gvk, Slot, slots_of
from .folder import Folder
from .model import Model, Pairs
from .resources import NO_NAMESPACE, Resource, refuse_twins
from .scalars import is_null, text_at
from .workspace import Metadata, Step, Workspace

BINDINGS = ("RoleBinding", "ClusterRoleBinding")
KEEP_THEIR_NAMES = (
    Gvk(kind="Namespace"),
    Gvk(kind="CustomResourceDefinition"),
    Gvk(group="apiregistration.k8s.io", kind="APIService"),
)


class FieldTransformer(Step):
    field_specs: list[FieldSpec] = []


class NamespaceTransformer(FieldTransformer):
    metadata: Metadata = Metadata()
    unset_only: bool = False
    set_role_binding_subjects: Literal["defaultOnly", "allServiceAccounts", "none"] = "defaultOnly"

    def run(self, work: Workspace, folder: Folder) -> None:
        if not self.metadata.namespace:
            return
        for resource in work.resources:
            if resource.from_helm:  # a chart places its objects itself
                continue
            resource.remember_id()
            for slot in self._slots(resource):
                if not slot.text() or not self.unset_only:
                    slot.set(self.metadata.namespace)
        with located(f"in the namespace {self.metadata.namespace}"):
            refuse_twins(work.resources)

    def _slots(self, resource: Resource) -> Iterator[Slot]:
        current = resource.id
        skipped = {"metadata/namespace"}
        if current.namespace != NO_NAMESPACE:
            yield Slot(resource.metadata, "namespace")
        if resource.obj.get("apiVersion") != "v1":
            skipped.add("metadata/name")
        specs = [spec for spec in self.field_specs if spec.path not in skipped]
        if current.kind in BINDINGS:
            specs = [spec for spec in specs if spec.kind not in BINDINGS or spec.path != "subjects/namespace"]
            yield from (Slot(subject, "namespace") for subject in subjects_of(resource) if self._moves(subject))
        yield from slots_of(resource, specs)

    def _moves(self, subject: Any) -> bool:
        if self.set_role_binding_subjects == "allServiceAccounts":
            return text_at(subject, "kind") == "ServiceAccount"
        return self.set_role_binding_subjects == "defaultOnly" and text_at(subject, "name") == "default"


def subjects_of(binding: Resource) -> list[Any]:
    subjects = binding.obj.get("subjects")
    return subjects if isinstance(subjects, list) else []


class PrefixSuffixTransformer(FieldTransformer):
    field_specs: list[FieldSpec]
    prefix: str = ""
    suffix: str = ""

    def run(self, work: Workspace, folder: Folder) -> None:
        for resource in work.resources if self.prefix or self.suffix else ():
            original = resource.ids[0]
            if not any(kind.selects(original) for kind in KEEP_THEIR_NAMES):
                self._rename(resource, [spec for spec in self.field_specs if spec.selects(original)])

    def _rename(self, resource: Resource, specs: list[FieldSpec]) -> None:
        if any(spec.path == "metadata/name" for spec in specs):
            resource.remember_id()
            resource.prefixes += filter(None, [self.prefix])
            resource.suffixes += filter(None, [self.suffix])
        for slot in slots_of(resource, specs):
            slot.set(self.prefix + slot.text() + self.suffix)


class PrefixTransformer(PrefixSuffixTransformer):
    """The two halves have their own names in `buildMetadata`."""


class SuffixTransformer(PrefixSuffixTransformer):
    pass


class LabelTransformer(FieldTransformer):
    labels: Pairs = {}

    def run(self, work: Workspace, folder: Folder) -> None:
        _add_pairs(work.resources, self.field_specs, self.labels)


class AnnotationsTransformer(FieldTransformer):
    annotations: Pairs = {}

    def run(self, work: Workspace, folder: Folder) -> None:
        _add_pairs(work.resources, self.field_specs, self.annotations)


def _add_pairs(resources: Resources, specs: list[FieldSpec], pairs: dict[str, str]) -> None:
    for resource in resources if pairs else ():
        for spec in specs:
            for slot in slots_of(resource, [spec]):
                present = slot.get()
                if isinstance(present, dict):
                    slot.set(present | pairs)
                elif not is_null(present):
                    raise ManifestError(f"{resource.id}: {spec.path} must be a map")
                elif spec.create:
                    slot.set(dict(pairs))


class Replica(Model):
    name: str = ""
    count: int = 0


class ReplicaCountTransformer(FieldTransformer):
    replica: Replica

    def run(self, work: Workspace, folder: Folder) -> None:
        name = self.replica.name
        found = [
            (resource, spec)
            for resource in work.resources.candidates(Query(names, name))
            for spec in self.field_specs
            if any(known.name == name and spec.selects(known) for known in resource.ids)
        ]
        if not found:
            kinds = ", ".join(spec.kind for spec in self.field_specs)
            raise ManifestError(f"replicas: no object is called {name!r} among these kinds: {kinds}")
        for resource, spec in found:
            for slot in slots_of(resource, [spec]):
                slot.text()  # refuses a map or a list
                slot.set(self.replica.count)
