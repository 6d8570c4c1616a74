"""A claim grows only if it is bound and its class allows it."""

from ..helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ..meta.objects import Object, dig
from ..meta.quantity import Quantity
from .plugin import UPDATE, Attributes, Plugin


class PersistentVolumeClaimResize(Plugin):
    concerns = {"persistentvolumeclaims": (UPDATE,)}

    async def validate(self, attributes: Attributes) -> None:
        claim, old = attributes.new, attributes.old
        if old is None or _size(claim) <= _size(old):
            return
        if dig(old, "status", "phase") != "Bound":
            raise attributes.forbid("Only bound persistent volume claims can be expanded")
        name = storage_class_of(claim)
        storage_class = self.informer(STORAGE_CLASSES).get("", name)
        if name != storage_class_of(old) or not dig(storage_class, "allowVolumeExpansion"):
            raise attributes.forbid(
                "only dynamically provisioned pvc can be resized and "
                "the storageclass that provisions the pvc must support resize"
            )


def _size(claim: Object) -> Quantity:
    return Quantity.parse(dig(claim, "spec", "resources", "requests", "storage") or "0")
