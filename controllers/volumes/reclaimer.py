"""Keeps the phase of a volume that is not bound, and applies its reclaim policy once its claim has gone."""

from ...registry.gocompat.text import quote
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from .matching import CLAIMS, PROVISIONED_BY, RECYCLABLE, VOLUMES, annotated, by_claim, unbound
from .migration import DRIVERS, MIGRATED_TO


class Reclaimer(Controller[str]):
    component = "persistentvolume-controller"

    def watch(self) -> None:
        self._volumes = self.follow(VOLUMES)
        self._claims = self.observe(CLAIMS, self._claim_changed)

    def _claim_changed(self, old: Object | None, new: Object | None) -> None:
        for volume in self._volumes.lookup(by_claim, key_for(new or old or {})):
            self.enqueue(key_for(volume))

    async def sync(self, key: str) -> None:
        volume = self._volumes.objects.get(key)
        if volume is None:
            return
        driver = DRIVERS.get(annotations_of(volume).get(PROVISIONED_BY, ""))
        if driver and annotations_of(volume).get(MIGRATED_TO) != driver:
            volume = await self.client.update(VOLUMES, annotated(volume, {MIGRATED_TO: driver}))
        uid = dig(volume, "spec", "claimRef", "uid")
        claim = self._claims.objects.get(next(by_claim(volume), ""))
        if not uid:
            await self._set_phase(volume, "Available")
        elif claim is None or claim["metadata"]["uid"] != uid:
            await self._reclaim(volume)
        elif "volumeName" not in claim["spec"]:
            self._check_mode(volume, claim)
        elif claim["spec"]["volumeName"] != key:
            is_disposable = PROVISIONED_BY in annotations_of(volume) and _policy(volume) == "Delete"
            await (self._reclaim(volume) if is_disposable else self.client.update(VOLUMES, unbound(volume)))

    def _check_mode(self, volume: Object, claim: Object) -> None:
        if volume["spec"].get("volumeMode") != claim["spec"].get("volumeMode"):
            why = "Cannot bind PersistentVolume{} to requested PersistentVolumeClaim{} due to incompatible volumeMode."
            self.events.warning(volume, "VolumeMismatch", why.format("", f" {quote(claim['metadata']['name'])}"))
            self.events.warning(claim, "VolumeMismatch", why.format(f" {quote(key_for(volume))}", ""))

    async def _set_phase(self, volume: Object, phase: str, **details: str) -> Object:
        if volume["status"].get("phase") == phase:
            return volume
        return await self.write_status(VOLUMES, volume, {"phase": phase, **details})

    async def _reclaim(self, volume: Object) -> None:
        if volume["status"].get("phase") != "Failed":
            volume = await self._set_phase(volume, "Released")
        has_provisioner = annotations_of(volume).get(PROVISIONED_BY) or "csi" in volume["spec"]
        if _policy(volume) == "Recycle" and volume["spec"].keys().isdisjoint(RECYCLABLE):
            await self._fail(volume, "VolumeFailedRecycle", "No recycler plugin found for the volume!")
        elif _policy(volume) == "Delete" and not has_provisioner:
            why = _undeletable(volume)
            await (self._fail(volume, "VolumeFailedDelete", why) if why else self.delete(VOLUMES, volume))

    async def _fail(self, volume: Object, reason: str, why: str) -> None:
        if volume["status"]["phase"] != "Failed":
            await self._set_phase(volume, "Failed", message=why)
            self.events.warning(volume, reason, why)


def _policy(volume: Object) -> str:
    policy: str = volume["spec"]["persistentVolumeReclaimPolicy"]
    return policy


def _undeletable(volume: Object) -> str:
    """Why the controller manager could not delete it. Of the built-in sources it only ever deletes one."""
    path = dig(volume, "spec", "hostPath", "path")
    if path is None:
        name = quote(key_for(volume))
        return f"error getting deleter volume plugin for volume {name}: no deletable volume plugin matched"
    return "" if "/tmp/" in path[:-1] else f"host_path deleter only supports /tmp/.+ but received provided {path}"
