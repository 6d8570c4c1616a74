"""Binds each claim to a volume, or asks a provisioner for one."""

from collections.abc import Hashable, Iterator

from ...registry.gocompat.text import quote
from ...registry.helpers.storage_classes import (
    CLASS_ANNOTATION,
    STORAGE_CLASSES,
    default_storage_class,
    storage_class_of,
)
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from ..runtime.events import reference_to
from . import matching
from .matching import BOUND_BY_CONTROLLER, CLAIMS, SELECTED_NODE, STORAGE_PROVISIONER, VOLUMES, annotated

_COMPLETED = "pv.kubernetes.io/bind-completed"
_FROM_THE_VOLUME = ("accessModes", "capacity", "currentVolumeAttributesClassName")


def _by_need(claim: Object) -> Iterator[Hashable]:
    name = claim["spec"].get("volumeName")
    yield ("volume", name) if name else ("class", storage_class_of(claim))


class Binder(Controller[str]):
    component = "persistentvolume-controller"

    def watch(self) -> None:
        self._claims = self.follow(CLAIMS)
        self._volumes = self.observe(VOLUMES, self._volume_changed)
        self._classes = self.observe(STORAGE_CLASSES, self._class_changed)
        self._being_bound: set[str] = set()

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        for volume in filter(None, (old, new)):
            self._enqueue_needing("volume", key_for(volume))
            for key in matching.by_claim(volume):
                self.enqueue(key)
        for name in matching.by_class_if_free(new) if new else ():
            self._enqueue_needing("class", name)

    def _class_changed(self, old: Object | None, new: Object | None) -> None:
        for name in (key_for(new), "") if new else ():
            self._enqueue_needing("class", name)

    def _enqueue_needing(self, *need: Hashable) -> None:
        for claim in self._claims.lookup(_by_need, need):
            self.enqueue(key_for(claim))

    async def sync(self, key: str) -> None:
        claim = self._claims.objects.get(key)
        if claim is None:
            return
        name = claim["spec"].get("volumeName", "")
        volume = self._volumes.objects.get(name)
        if _COMPLETED in annotations_of(claim):
            await self._keep_bound(claim, volume)
        elif volume:
            await self._bind_as_asked(claim, volume)
        elif not name:
            await self._find_volume(claim)

    async def _keep_bound(self, claim: Object, volume: Object | None) -> None:
        if volume is None:
            lost = "its" if claim["spec"].get("volumeName") else "reference to"
            await self._lose(
                claim, "ClaimLost", f"Bound claim has lost {lost} PersistentVolume. Data on the volume is lost!"
            )
        elif "claimRef" in volume["spec"] and volume["spec"]["claimRef"].get("uid") != claim["metadata"]["uid"]:
            await self._lose(
                claim, "ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly"
            )
        else:
            await self._bind(claim, volume)

    async def _lose(self, claim: Object, reason: str, why: str) -> None:
        if claim["status"].get("phase") != "Lost":
            status = {name: value for name, value in claim["status"].items() if name not in _FROM_THE_VOLUME}
            await self.write_status(CLAIMS, claim, status | {"phase": "Lost"})
            self.events.warning(claim, reason, why)

    async def _bind_as_asked(self, claim: Object, volume: Object) -> None:
        name = quote(key_for(volume))
        if "claimRef" not in volume["spec"] and (why := next(matching.mismatches(volume, claim), "")):
            self.events.warning(claim, "VolumeMismatch", f"Cannot bind to requested volume {name}: {why}")
        elif "claimRef" in volume["spec"] and not matching.is_reserved_for(volume, claim):
            self.events.warning(claim, "FailedBinding", f"volume {name} already bound to a different claim.")
        else:
            await self._bind(claim, volume)

    async def _find_volume(self, claim: Object) -> None:
        annotations, delayed = annotations_of(claim), matching.waits_for_consumer(self.informer, claim)
        node = self.informer("nodes").get("", annotations.get(SELECTED_NODE, ""))
        suitable = matching.reserved_volumes(self.informer, claim)
        if not suitable and (node or not delayed):
            suitable = matching.free_volumes(self.informer, claim, node)
        has_class = "storageClassName" in claim["spec"] or CLASS_ANNOTATION in annotations
        if volume := next((found for found in suitable if key_for(found) not in self._being_bound), None):
            await self._bind(claim, volume)
        elif not has_class and (default := self.informer(STORAGE_CLASSES).derived(default_storage_class)):
            await self.client.update(CLAIMS, claim | {"spec": claim["spec"] | {"storageClassName": default}})
        elif delayed and SELECTED_NODE not in annotations:
            self.events.normal(claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
        elif storage_class_of(claim):
            await self._ask_provisioner(claim)
        else:
            why = "no persistent volumes available for this claim and no storage class is set"
            self.events.normal(claim, "FailedBinding", why)

    async def _ask_provisioner(self, claim: Object) -> None:
        name = storage_class_of(claim)
        provisioner = dig(self._classes.get("", name), "provisioner")
        if provisioner is None:
            self.events.warning(claim, "ProvisioningFailed", f"storageclass.storage.k8s.io {quote(name)} not found")
        elif provisioner.startswith("kubernetes.io/"):
            self.events.warning(claim, "ProvisioningFailed", f"no volume plugin matched name: {provisioner}")
        elif annotations_of(claim).get(STORAGE_PROVISIONER) != provisioner:
            marks = dict.fromkeys((STORAGE_PROVISIONER, "volume.beta.kubernetes.io/storage-provisioner"), provisioner)
            claim = await self.client.update(CLAIMS, annotated(claim, marks))
            self.events.normal(
                claim,
                "ExternalProvisioning",
                f"Waiting for a volume to be created either by the external provisioner '{provisioner}' or manually by "
                "the system administrator. If volume creation is delayed, please verify that the provisioner is "
                "running and correctly registered.",
            )

    async def _bind(self, claim: Object, volume: Object) -> None:
        """The volume first, so that a claim never names one that another could still take."""
        name = key_for(volume)
        self._being_bound.add(name)
        try:
            volume = await self._reserve(volume, claim)
        finally:
            self._being_bound.discard(name)
        if volume["status"].get("phase") != "Bound":
            await self.write_status(VOLUMES, volume, {"phase": "Bound"})
        if _COMPLETED not in annotations_of(claim):
            marks = (_COMPLETED,) if claim["spec"].get("volumeName") else (_COMPLETED, BOUND_BY_CONTROLLER)
            named = claim | {"spec": claim["spec"] | {"volumeName": name}}
            claim = await self.client.update(CLAIMS, annotated(named, dict.fromkeys(marks, "yes")))
        offered = volume["spec"]
        status = claim["status"] | {"phase": "Bound", "accessModes": offered["accessModes"]}
        if claim["status"].get("phase") != "Bound":
            status["capacity"] = offered["capacity"]
            if "volumeAttributesClassName" in offered:
                status["currentVolumeAttributesClassName"] = offered["volumeAttributesClassName"]
        await self.write_status(CLAIMS, claim, status)

    async def _reserve(self, volume: Object, claim: Object) -> Object:
        if dig(volume, "spec", "claimRef", "uid") == claim["metadata"]["uid"]:
            return volume
        if not matching.is_reserved_for(volume, claim):
            volume = annotated(volume, {BOUND_BY_CONTROLLER: "yes"})
        return await self.client.update(VOLUMES, volume | {"spec": volume["spec"] | {"claimRef": reference_to(claim)}})
