"""Gatekeeper's kinds, by name alone, so that a cluster can serve them without loading their code."""

from typing import NamedTuple

MUTATIONS = "mutations.gatekeeper.sh"
CONSTRAINTS = "constraints.gatekeeper.sh"


class Kind(NamedTuple):
    name: str
    plural: str
    group: str
    versions: tuple[str, ...]  # the stored one first
    status_fields: tuple[str, str] = ("mutatorUID", "enforced")  # those for its uid, and for whether it works
    scope: str = "Cluster"

    @property
    def storage(self) -> str:
        return f"{self.plural}.{self.group}"


class MutatorId(NamedTuple):
    """Mutators run in the order of their IDs."""

    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


KINDS = (
    Kind("Assign", "assign", MUTATIONS, ("v1", "v1beta1", "v1alpha1")),
    Kind("AssignImage", "assignimage", MUTATIONS, ("v1alpha1",)),
    Kind("AssignMetadata", "assignmetadata", MUTATIONS, ("v1", "v1beta1", "v1alpha1")),
    Kind("ModifySet", "modifyset", MUTATIONS, ("v1", "v1beta1", "v1alpha1")),
    Kind("Provider", "providers", "externaldata.gatekeeper.sh", ("v1beta1", "v1alpha1"), ("providerUID", "active")),
    Kind(
        "ExpansionTemplate",
        "expansiontemplate",
        "expansion.gatekeeper.sh",
        ("v1alpha1", "v1beta1"),
        ("templateUID", ""),
    ),
)

TEMPLATE = Kind(
    "ConstraintTemplate",
    "constrainttemplates",
    "templates.gatekeeper.sh",
    ("v1", "v1beta1", "v1alpha1"),
    ("templateUID", ""),
)
CONFIG = Kind("Config", "configs", "config.gatekeeper.sh", ("v1alpha1",), ("configUID", ""), "Namespaced")
SYNC_SET = Kind("SyncSet", "syncsets", "syncset.gatekeeper.sh", ("v1alpha1",), ("syncSetUID", ""))
SERVED = (*KINDS, TEMPLATE, CONFIG, SYNC_SET)


def find_kind(group: str, name: str) -> Kind | None:
    return next((kind for kind in KINDS if (kind.group, kind.name) == (group, name)), None)
