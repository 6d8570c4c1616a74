"""Binds each claim to a volume, or asks a provisioner for one."""

from collections.abc import Hashable, Iterator

from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished
from ...registry.helpers.storage_classes import (
    CLASS_ANNOTATION,
    STORAGE_CLASSES,
    default_storage_class,
    storage_class_of,
)
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from . import matching
from .free_volumes import FreeVolumes, is_free, suits
from .matching import (
    BIND_COMPLETED,
    BOUND_BY_CONTROLLER,
    CLAIMS,
    SELECTED_NODE,
    STORAGE_PROVISIONER,
    VOLUMES,
    annotated,
)
from .migration import driver_of
from .repeat import Repeat

_RESYNC_SECONDS = 15
_PROVISIONER_MARKS = (STORAGE_PROVISIONER, "volume.beta.kubernetes.io/storage-provisioner")
_EXTERNAL = (
    "Waiting for a volume to be created either by the external provisioner '{}' or manually by the system "
    "administrator. If volume creation is delayed, please verify that the provisioner is running and correctly "
    "registered."
)
_FROM_THE_VOLUME = ("accessModes", "capacity", "currentVolumeAttributesClassName")


def _by_need(claim: Object) -> Iterator[Hashable]:
    name = claim["spec"].get("volumeName")
    yield ("volume", name) if name else ("class", storage_class_of(claim))


class Binder(Controller[str]):
    """Its keys are those of claims, and the names of volumes that have become free."""

    component = "persistentvolume-controller"
    concurrency = 1  # so that no two claims reach for one volume

    def watch(self) -> None:
        self._told: dict[str, Repeat] = {}  # by claim
        self._claims = self.follow(CLAIMS)
        self._volumes = self.observe(VOLUMES, self._volume_changed)
        self._classes = self.observe(STORAGE_CLASSES, self._class_changed)
        self._free_volumes = FreeVolumes(self._volumes)
        self._pods = self.observe("pods", self._pod_changed)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        for volume in filter(None, (old, new)):
            self._enqueue_needing("volume", key_for(volume))
            for key in matching.by_claim(volume):
                self.enqueue(key)
        if new and is_free(new):
            self.enqueue(key_for(new))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        """The real controller comes by again after 15 s, and only then names the pods that a claim waits for."""
        for key in matching.claims_of(new) if new and not old else ():
            if (claim := self._claims.objects.get(key)) and "volumeName" not in claim["spec"]:
                self.enqueue_after(key, _RESYNC_SECONDS)

    def _class_changed(self, old: Object | None, new: Object | None) -> None:
        for name in (key_for(new), "") if new else ():
            self._enqueue_needing("class", name)

    def _enqueue_needing(self, *need: Hashable) -> None:
        for claim in self._claims.lookup(_by_need, need):
            self.enqueue(key_for(claim))

    async def sync(self, key: str) -> None:
        claim = self._claims.objects.get(key)
        if claim is None or BIND_COMPLETED in annotations_of(claim):
            self._told.pop(key, None)
        if claim is None:
            await self._offer(key)
            return
        name = claim["spec"].get("volumeName", "")
        volume = self._volumes.objects.get(name)
        if BIND_COMPLETED in annotations_of(claim):
            await self._keep_bound(claim, volume)
        elif volume:
            await self._bind_as_asked(claim, volume)
        elif not name:
            await self._find_volume(claim)

    async def _offer(self, name: str) -> None:
        """To one waiting claim after another, for as long as the volume is free."""
        volume = self._volumes.objects.get(name)
        for claim in list(self._claims.lookup(_by_need, ("class", storage_class_of(volume)))) if volume else ():
            if not (volume := self._volumes.objects.get(name)) or not is_free(volume):
                return
            if suits(volume, claim) and not matching.waits_for_consumer(self.informer, claim):
                try:
                    await self.sync(key_for(claim))
                except ApiError:
                    self.enqueue(key_for(claim))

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
            self._tell(claim, "Warning", "VolumeMismatch", f"Cannot bind to requested volume {name}: {why}")
        elif "claimRef" in volume["spec"] and not matching.is_reserved_for(volume, claim):
            self._tell(claim, "Warning", "FailedBinding", f"volume {name} already bound to a different claim.")
        else:
            await self._bind(claim, volume)

    async def _find_volume(self, claim: Object) -> None:
        annotations, delayed = annotations_of(claim), matching.waits_for_consumer(self.informer, claim)
        volume = next(iter(matching.reserved_volumes(self.informer, claim)), None)
        if volume is None and not delayed:  # the scheduler chooses for one that waits
            volume = self._free_volumes.best(claim)
        has_class = "storageClassName" in claim["spec"] or CLASS_ANNOTATION in annotations
        if volume:
            await self._bind(claim, volume)
        elif not has_class and (default := self.informer(STORAGE_CLASSES).derived(default_storage_class)):
            await self.client.update(CLAIMS, claim | {"spec": claim["spec"] | {"storageClassName": default}})
        elif delayed and SELECTED_NODE not in annotations:
            self._await_consumer(claim)
        elif storage_class_of(claim):
            await self._ask_provisioner(claim)
        else:
            why = "no persistent volumes available for this claim and no storage class is set"
            self._tell(claim, "Normal", "FailedBinding", why)

    def _await_consumer(self, claim: Object) -> None:
        pods = self._pods.lookup(matching.claims_of, key_for(claim))
        names = sorted(
            pod["metadata"]["name"] for pod in pods if "nodeName" not in pod["spec"] and not has_finished(pod)
        )
        if names:
            subject = f"pod{'s' if len(names) > 1 else ''} {','.join(names)}"
            self._tell(claim, "Normal", "WaitForPodScheduled", f"waiting for {subject} to be scheduled")
        else:
            self._tell(
                claim, "Normal", "WaitForFirstConsumer", "waiting for first consumer to be created before binding"
            )

    async def _ask_provisioner(self, claim: Object) -> None:
        name = storage_class_of(claim)
        provisioner = driver_of(dig(self._classes.get("", name), "provisioner") or "")
        if not provisioner:
            self._tell(claim, "Warning", "ProvisioningFailed", f"storageclass.storage.k8s.io {quote(name)} not found")
        elif provisioner.startswith("kubernetes.io/"):
            self._tell(claim, "Warning", "ProvisioningFailed", f"no volume plugin matched name: {provisioner}")
        else:
            if annotations_of(claim).get(STORAGE_PROVISIONER) != provisioner:
                claim = await self.client.update(
                    CLAIMS, annotated(claim, dict.fromkeys(_PROVISIONER_MARKS, provisioner))
                )
            self._tell(claim, "Normal", "ExternalProvisioning", _EXTERNAL.format(provisioner))

    def _tell(self, claim: Object, event_type: str, reason: str, why: str) -> None:
        """Why it waits: now, and every 15 s for as long as that holds."""
        key, topic, now = key_for(claim), (claim["metadata"]["uid"], why), self.clock.now()
        if key not in self._told or self._told[key].topic != topic:
            self._told[key] = Repeat(topic, now, _RESYNC_SECONDS)
        if times := self._told[key].take(now):
            self.events.repeat(claim, event_type, reason, why, times)
        self.enqueue_at(key, self._told[key].next_look(self.context))

    async def _bind(self, claim: Object, volume: Object) -> None:
        """The volume first, so that a claim never names one that another could still take."""
        name = key_for(volume)
        if dig(volume, "spec", "claimRef", "uid") != claim["metadata"]["uid"]:
            volume = await self.client.update(VOLUMES, matching.reserved_for(volume, claim))
        if volume["status"].get("phase") != "Bound":
            await self.write_status(VOLUMES, volume, {"phase": "Bound"})
        if BIND_COMPLETED not in annotations_of(claim):
            marks = (BIND_COMPLETED,) if claim["spec"].get("volumeName") else (BIND_COMPLETED, BOUND_BY_CONTROLLER)
            named = claim | {"spec": claim["spec"] | {"volumeName": name}}
            claim = await self.client.update(CLAIMS, annotated(named, dict.fromkeys(marks, "yes")))
        offered = volume["spec"]
        status = claim["status"] | {"phase": "Bound", "accessModes": offered["accessModes"]}
        if claim["status"].get("phase") != "Bound":
            status["capacity"] = offered["capacity"]
            if "volumeAttributesClassName" in offered:
                status["currentVolumeAttributesClassName"] = offered["volumeAttributesClassName"]
        await self.write_status(CLAIMS, claim, status)
