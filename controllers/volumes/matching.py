"""Which volume suits which claim, and the words that the volume controllers share."""

from collections.abc import Hashable, Iterator

from ...registry.gocompat.text import quote
from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..nodes.placement import matches_any_term
from ..runtime.events import reference_to
from ..runtime.owners import is_leaving

CLAIMS, VOLUMES = "persistentvolumeclaims", "persistentvolumes"
ATTACHMENTS = "volumeattachments.storage.k8s.io"
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
STORAGE_PROVISIONER = "volume.kubernetes.io/storage-provisioner"
RECYCLABLE = ("hostPath", "nfs")


def annotated(obj: Object, annotations: dict[str, str]) -> Object:
    return obj | {"metadata": obj["metadata"] | {"annotations": annotations_of(obj) | annotations}}


def requested(claim: Object) -> Quantity:
    return Quantity.parse(claim["spec"]["resources"]["requests"]["storage"])


def capacity(volume: Object) -> Quantity:
    return Quantity.parse(volume["spec"]["capacity"]["storage"])


def by_claim(volume: Object) -> Iterator[str]:
    if reference := volume["spec"].get("claimRef"):
        yield key_of(reference.get("namespace", ""), reference.get("name", ""))


def is_reserved_for(volume: Object, claim: Object) -> bool:
    uid = dig(volume, "spec", "claimRef", "uid")
    return key_for(claim) in by_claim(volume) and uid in (None, claim["metadata"]["uid"])


def unbound(volume: Object) -> Object:
    """A reservation that a user made is kept, for the next claim of that name."""
    annotations, spec = dict(annotations_of(volume)), dict(volume["spec"])
    reference = spec.pop("claimRef")
    if annotations.pop(BOUND_BY_CONTROLLER, None) is None:
        spec["claimRef"] = reference | {"uid": ""}
    return volume | {"metadata": volume["metadata"] | {"annotations": annotations}, "spec": spec}


def by_attached_node(attachment: Object) -> Iterator[Hashable]:
    yield attachment["spec"]["nodeName"]


def mismatches(volume: Object, claim: Object, *, any_class: bool = False) -> Iterator[str]:
    offered, wanted = volume["spec"], claim["spec"]
    if is_leaving(volume):
        yield f"the volume is marked for deletion {quote(volume['metadata']['name'])}"
    if capacity(volume) < requested(claim):
        yield "requested PV is too small"
    if not any_class and storage_class_of(volume) != storage_class_of(claim):
        yield "storageClassName does not match"
    if offered.get("volumeAttributesClassName", "") != wanted.get("volumeAttributesClassName", ""):
        yield "volumeAttributesClassName does not match"
    if offered.get("volumeMode") != wanted.get("volumeMode"):
        yield "incompatible volumeMode"
    if not set(wanted["accessModes"]) <= set(offered["accessModes"]):
        yield "incompatible accessMode"


def waits_for_consumer(informer: InformerFactory, claim: Object) -> bool:
    storage_class = informer(STORAGE_CLASSES).get("", storage_class_of(claim))
    return bool(dig(storage_class, "volumeBindingMode") == "WaitForFirstConsumer")


def is_reachable(volume: Object, node: Object) -> bool:
    selector = dig(volume, "spec", "nodeAffinity", "required")
    return selector is None or matches_any_term(selector, node)


def reserved_volumes(informer: InformerFactory, claim: Object) -> list[Object]:
    """Those whose `claimRef` already names the claim, and that suit it."""
    return [
        volume
        for volume in informer(VOLUMES).lookup(by_claim, key_for(claim))
        if is_reserved_for(volume, claim) and not any(mismatches(volume, claim, any_class=True))
    ]


def reserved_for(volume: Object, claim: Object) -> Object:
    """The volume, with the claim in its `claimRef`."""
    if not is_reserved_for(volume, claim):
        volume = annotated(volume, {BOUND_BY_CONTROLLER: "yes"})
    return volume | {"spec": volume["spec"] | {"claimRef": reference_to(claim)}}


def claim_name(pod: Object, volume: Object) -> str | None:
    if "ephemeral" in volume:
        return f"{pod['metadata']['name']}-{volume['name']}"
    name: str | None = dig(volume, "persistentVolumeClaim", "claimName")
    return name


def claims_of(pod: Object) -> Iterator[str]:
    """Their keys. It serves as an index of pods."""
    names = (claim_name(pod, volume) for volume in pod["spec"].get("volumes", ()))
    return (key_of(pod["metadata"]["namespace"], name) for name in names if name)
