"""Makes, grows and deletes the volumes of the classes that name it, as a storage driver would."""

from collections.abc import Callable, Iterator
from functools import partial

from ...registry.admission.default_classes import DefaultStorageClass
from ...registry.helpers.storage_classes import STORAGE_CLASSES, attributes_classes, storage_class_of
from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller
from ..runtime.events import reference_to
from ..runtime.owners import is_leaving
from .data_sources import SNAPSHOTS, by_data_source, data_source_fault, is_for_a_populator
from .matching import CLAIMS, PROVISIONED_BY, SELECTED_NODE, STORAGE_PROVISIONER, VOLUMES, by_claim, capacity, requested

NAME = "volumes.kubesim"
_ATTRIBUTES_CLASSES = "volumeattributesclasses.storage.k8s.io"
_ZONE = "topology.kubernetes.io/zone"
_FROM_THE_CLAIM = ("accessModes", "volumeMode", "volumeAttributesClassName")


class Provisioner(Controller[str]):
    """Its keys are those of claims, also of ones that have gone."""

    component = manager = "kubesim-provisioner"

    def __init__(
        self, context: ControllerContext, name: str, *, clone_volume: Callable[[Object, Object], None]
    ) -> None:
        self._clone_volume = clone_volume
        super().__init__(context, name)

    def watch(self) -> None:
        self._claims = self.follow(CLAIMS)
        self._volumes = self.observe(VOLUMES, self._volume_changed)
        self._attributes_classes = self.observe(_ATTRIBUTES_CLASSES, self._attributes_class_changed)
        for resource in (CLAIMS, SNAPSHOTS):
            self.informer(resource).observers.append(partial(self._data_source_changed, resource))

    def _data_source_changed(self, resource: str, old: Object | None, new: Object | None) -> None:
        for claim in self._claims.lookup(by_data_source, (resource, key_for(new or old or {}))):
            self.enqueue(key_for(claim))

    def _attributes_class_changed(self, old: Object | None, new: Object | None) -> None:
        for claim in self._claims.lookup(attributes_classes, key_for(new or old or {})):
            self.enqueue(key_for(claim))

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
            await self._grow(*await self._modify(claim, volume))

    async def _provision(self, claim: Object) -> None:
        name = f"pvc-{claim['metadata']['uid']}"
        storage_class = self.informer(STORAGE_CLASSES).get("", storage_class_of(claim))
        if storage_class is None or name in self._volumes.objects or not self._has_its_data(claim):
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
            "nodeAffinity": self._affinity(claim, storage_class),
        }
        volume = await self.client.create(
            VOLUMES, {"metadata": {"name": name, "annotations": {PROVISIONED_BY: NAME}}, "spec": spec}
        )
        self._copy_data(claim, volume)
        self.events.normal(claim, "ProvisioningSucceeded", f"Successfully provisioned volume {name}")

    def _has_its_data(self, claim: Object) -> bool:
        """If not, an Event says why."""
        if is_for_a_populator(claim):
            self.events.normal(claim, "Provisioning", "Assuming an external populator will provision the volume")
            return False
        if fault := data_source_fault(self.informer, claim):
            why = f'failed to provision volume with StorageClass "{storage_class_of(claim)}": {fault}'
            self.events.warning(claim, "ProvisioningFailed", why)
        return not fault

    def _copy_data(self, claim: Object, volume: Object) -> None:
        for resource, key in by_data_source(claim):
            source = self._claims.objects.get(key) if resource == CLAIMS else None
            if original := source and self._volumes.get("", source["spec"].get("volumeName", "")):
                self._clone_volume(original, volume)

    def _affinity(self, claim: Object, storage_class: Object) -> Object | None:
        """A volume is in the zone of its first pod's node, or else where its class allows."""
        node = self.informer("nodes").get("", annotations_of(claim).get(SELECTED_NODE, ""))
        terms = [term.get("matchLabelExpressions") for term in storage_class.get("allowedTopologies", ())]
        if node and _ZONE in labels_of(node):
            terms = [[{"key": _ZONE, "values": [labels_of(node)[_ZONE]]}]]
        selectors = [{"matchExpressions": [rule | {"operator": "In"} for rule in rules]} for rules in terms if rules]
        return {"required": {"nodeSelectorTerms": selectors}} if selectors else None

    async def _modify(self, claim: Object, volume: Object) -> tuple[Object, Object]:
        """Gives the volume the claim's attributes class, once that exists. Returns both as they are then."""
        name = claim["spec"].get("volumeAttributesClassName")
        status = {field: value for field, value in claim["status"].items() if field != "modifyVolumeStatus"}
        if name and name != status.get("currentVolumeAttributesClassName"):
            if name in self._attributes_classes.objects:
                spec = volume["spec"] | {"volumeAttributesClassName": name}
                volume = await self.client.update(VOLUMES, volume | {"spec": spec})
                status["currentVolumeAttributesClassName"] = name
            else:
                status["modifyVolumeStatus"] = {"targetVolumeAttributesClassName": name, "status": "Pending"}
        return await self.write_status(CLAIMS, claim, status), volume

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
