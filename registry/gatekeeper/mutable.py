"""What a mutator works on."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..meta.objects import Object, dig, split_api_version

GROUP_SUFFIX = ".gatekeeper.sh"
IGNORE_LABEL = "admission.gatekeeper.sh/ignore"
OWN_NAMESPACE = "gatekeeper-system"
OPERATIONS = frozenset({"CREATE", "UPDATE"})


class Gvk(NamedTuple):
    group: str
    version: str
    kind: str


@dataclass
class Mutable:
    obj: Object
    namespace: Object | None = None  # the Namespace that holds the object; None if it is cluster-scoped
    username: str = ""
    source: Literal["Original", "Generated"] = "Original"
    namespace_is_known: bool = True  # if not, its name is all there is, and it may have any labels
    operations: frozenset[str] = OPERATIONS  # a mutator must allow all; a generated object stands for both

    @property
    def gvk(self) -> Gvk:
        return Gvk(*split_api_version(str(self.obj.get("apiVersion", ""))), str(self.obj.get("kind", "")))

    @property
    def scope(self) -> Object | None:
        """The Namespace by which the object is matched: a Namespace is its own."""
        return self.obj if self.gvk == ("", "v1", "Namespace") else self.namespace

    @property
    def exempt(self) -> bool:
        """Gatekeeper leaves alone its own kinds and namespace, and the namespaces that opt out."""
        return self.gvk.group.endswith(GROUP_SUFFIX) or opts_out(self.scope)

    def __str__(self) -> str:
        name = metadata_text(self.obj, "name") or metadata_text(self.obj, "generateName")
        return f"{self.gvk.kind} {'/'.join(filter(None, [metadata_text(self.namespace, 'name'), name]))}"


def opts_out(namespace: Object | None) -> bool:
    return metadata_text(namespace, "name") == OWN_NAMESPACE or IGNORE_LABEL in labels_in(namespace)


def fits(pattern: str, text: str) -> bool:
    core = pattern.strip("*")
    if pattern.startswith("*"):
        return core in text if pattern.endswith("*") else text.endswith(core)
    return text.startswith(core) if pattern.endswith("*") else text == core


# Files and pod templates have passed no schema, so these two trust nothing about the metadata.
def metadata_text(obj: Object | None, field: str) -> str:
    value = dig(obj, "metadata", field)
    return value if isinstance(value, str) else ""


def labels_in(obj: Object | None) -> dict[str, str]:
    labels = dig(obj, "metadata", "labels")
    return labels if isinstance(labels, dict) else {}
