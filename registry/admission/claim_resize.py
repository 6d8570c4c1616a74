"""A claim grows only if it is bound and its class allows it."""

from ..meta.objects import Object, dig
from ..meta.quantity import Quantity
from .default_classes import STORAGE_CLASSES, class_of_claim
from .plugin import UPDATE, Attributes, Plugin


class PersistentVolumeClaimResize(Plugin):
    concerns = {"persistentvolumeclaims": (UPDATE,)}

    async def validate(self, attributes: Attributes) -> None:
        claim, old = attributes.new, attributes.old
        if old is None or _size(claim) <= _size(old):
            return
        if dig(old, "status", "phase") != "Bound":
            raise attributes.forbid("Only bound persistent volume claims can be expanded")
        name = class_of_claim(claim)
        storage_class = self.registry.mirror(STORAGE_CLASSES).get("", name)
        if name != class_of_claim(old) or not dig(storage_class, "allowVolumeExpansion"):
            raise attributes.forbid(
                "only dynamically provisioned pvc can be resized and "
                "the storageclass that provisions the pvc must support resize"
            )


def _size(claim: Object) -> Quantity:
    return Quantity.parse(dig(claim, "spec", "resources", "requests", "storage") or "0")
