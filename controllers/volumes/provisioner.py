"""Makes, grows and deletes the volumes of the classes that name it, as a storage driver would."""

from collections.abc import Iterator

from ...registry.admission.default_classes import DefaultStorageClass
from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from ..runtime.events import reference_to
from ..runtime.owners import is_leaving
from .matching import CLAIMS, PROVISIONED_BY, STORAGE_PROVISIONER, VOLUMES, by_claim, capacity, requested

NAME = "volumes.kubesim"
_FROM_THE_CLAIM = ("accessModes", "volumeMode", "volumeAttributesClassName")


class Provisioner(Controller[str]):
    """Its keys are those of claims, also of ones that have gone."""

    component = manager = "kubesim-provisioner"

    def watch(self) -> None:
        self._claims = self.follow(CLAIMS)
        self._volumes = self.observe(VOLUMES, self._volume_changed)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        for key in by_claim(new) if new and _is_ours(new) else ():
            self.enqueue(key)

    async def sync(self, key: str) -> None:
        await self.each(
            filter(_is_spent, self._volumes.lookup(by_claim, key)), lambda spent: self.delete(VOLUMES, spent)
        )
        claim = self._claims.objects.get(key)
        if claim is None or is_leaving(claim):
            return
        name = claim["spec"].get("volumeName")
        if name is None and annotations_of(claim).get(STORAGE_PROVISIONER) == NAME:
            await self._provision(claim)
        elif claim["status"].get("phase") == "Bound" and (volume := self._volumes.get("", name)) and _is_ours(volume):
            await self._grow(claim, volume)

    async def _provision(self, claim: Object) -> None:
        name = f"pvc-{claim['metadata']['uid']}"
        storage_class = self.informer(STORAGE_CLASSES).get("", storage_class_of(claim))
        if storage_class is None or name in self._volumes.objects:
            return
        self.events.normal(
            claim, "Provisioning", f'External provisioner is provisioning volume for claim "{key_for(claim)}"'
        )
        spec = {
            **{field: claim["spec"].get(field) for field in _FROM_THE_CLAIM},
            "capacity": {"storage": str(requested(claim))},
            "csi": {"driver": NAME, "volumeHandle": name},
            "claimRef": reference_to(claim),
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "storageClassName": key_for(storage_class),
            "mountOptions": storage_class.get("mountOptions"),
        }
        await self.client.create(
            VOLUMES, {"metadata": {"name": name, "annotations": {PROVISIONED_BY: NAME}}, "spec": spec}
        )
        self.events.normal(claim, "ProvisioningSucceeded", f"Successfully provisioned volume {name}")

    async def _grow(self, claim: Object, volume: Object) -> None:
        wanted = requested(claim)
        size = {"storage": str(max(wanted, capacity(volume)))}
        if capacity(volume) < wanted:
            await self.client.update(VOLUMES, volume | {"spec": volume["spec"] | {"capacity": size}})
        if Quantity.parse(dig(claim, "status", "capacity", "storage") or "0") < wanted:
            await self.write_status(CLAIMS, claim, claim["status"] | {"capacity": size})
            self.events.normal(claim, "VolumeResizeSuccessful", "Resize volume succeeded")


def _is_ours(volume: Object) -> bool:
    return annotations_of(volume).get(PROVISIONED_BY) == NAME


def _is_spent(volume: Object) -> bool:
    is_released = volume["status"].get("phase") == "Released" and not is_leaving(volume)
    return is_released and _is_ours(volume) and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"


def seed() -> Iterator[Object]:
    yield {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "standard", "annotations": {DefaultStorageClass.marks[0]: "true"}},
        "provisioner": NAME,
        "reclaimPolicy": "Delete",
        "allowVolumeExpansion": True,
        "volumeBindingMode": "Immediate",
    }
