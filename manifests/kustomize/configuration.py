"""The lists of field specs that transformers work from, as `configurations:` files give them."""

from .fieldspec import FieldSpec, Gvk, merge_specs
from .model import Model


class NameReference(Gvk):
    """The fields that hold the name of an object of this kind."""

    field_specs: list[FieldSpec] = []

    @property
    def gvk(self) -> Gvk:
        return Gvk(group=self.group, version=self.version, kind=self.kind)


class Configuration(Model):
    name_prefix: list[FieldSpec] = []
    name_suffix: list[FieldSpec] = []
    namespace: list[FieldSpec] = []
    common_labels: list[FieldSpec] = []
    labels: list[FieldSpec] = []
    template_labels: list[FieldSpec] = []
    common_annotations: list[FieldSpec] = []
    images: list[FieldSpec] = []
    replicas: list[FieldSpec] = []
    var_reference: list[FieldSpec] = []
    name_reference: list[NameReference] = []

    def merge(self, incoming: "Configuration") -> "Configuration":
        """Each list with the incoming one merged into it, narrow specs first."""
        merged = {}
        for name, present in self:
            merge = _merge_references if name == "name_reference" else merge_specs
            merged[name] = sorted(merge(present, sorted(getattr(incoming, name), key=Gvk.position)), key=Gvk.position)
        return self.model_copy(update=merged)


def _merge_references(present: list[NameReference], incoming: list[NameReference]) -> list[NameReference]:
    merged = {reference.position(): reference for reference in present}
    for reference in incoming:
        if known := merged.get(reference.position()):
            specs = merge_specs(known.field_specs, reference.field_specs)
            reference = known.model_copy(update={"field_specs": specs})
        merged[reference.position()] = reference
    return list(merged.values())
