"""Deletes the pods that use a device with a `NoExecute` taint, once their claim tolerates it no longer."""

import math
from collections.abc import Iterator

from ...registry.gocompat.times import parse_time
from ...registry.helpers.device_classes import RESOURCE_CLAIMS
from ...registry.meta.objects import Object
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..nodes.placement import tolerates
from ..pods import disrupted
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .claims import SLICES, claim_keys, consumers, device_of, is_reserved_for, results_of
from .inventory import Inventory, by_pool

_REASON = "DeviceTaintManagerEviction"
_CONDITION = ("DeletionByDeviceTaintManager", "Device Taint manager: deleting due to NoExecute taint")


def _by_used_pool(claim: Object) -> Iterator[tuple[str, str]]:
    return (device_of(result)[:2] for result in results_of(claim))


class DeviceTaintEviction(Controller[str]):
    """Its keys are pods."""

    component = "device-taint-eviction-controller"

    def watch(self) -> None:
        self._doomed: set[str] = set()  # the uids of pods whose time is running
        self._pods, self._slices = self.informer("pods"), self.informer(SLICES)
        if self.features.on("DRADeviceTaints"):
            self._claims = self.observe(RESOURCE_CLAIMS, self._claim_changed)
            self._slices.observers.append(self._slice_changed)
            self._pods.observers.append(self._pod_changed)

    def _claim_changed(self, *claims: Object | None) -> None:
        for claim in filter(None, claims):
            for consumer in consumers(claim):
                self.enqueue(key_of(claim["metadata"]["namespace"], consumer["name"]))

    def _slice_changed(self, old: Object | None, new: Object | None) -> None:
        self._claim_changed(*self._claims.lookup(_by_used_pool, next(by_pool(new or old or {}))))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and not new:
            self._doomed.discard(old["metadata"]["uid"])
        elif new and "resourceClaims" in new["spec"] and not (old and "nodeName" in old["spec"]):
            self.enqueue(key_for(new))

    async def sync(self, key: str) -> None:
        pod = self._pods.objects.get(key)
        if pod is None or "nodeName" not in pod["spec"] or is_leaving(pod):
            return
        uid, due = pod["metadata"]["uid"], min(self._deadlines(pod), default=math.inf)
        if due <= self.clock.now():
            self.events.normal(pod, _REASON, "Marking for deletion")
            with unless_gone():
                await self.write_status("pods", pod, disrupted(pod, self.clock.timestamp(), *_CONDITION))
            await self.delete("pods", pod)
        elif due < math.inf:
            self._doomed.add(uid)
            self.enqueue_at(key, due)
        elif uid in self._doomed:
            self._doomed.remove(uid)
            self.events.normal(pod, _REASON, "Cancelling deletion")

    def _deadlines(self, pod: Object) -> Iterator[float]:
        claims = filter(None, map(self._claims.objects.get, claim_keys(pod)))
        for result in (result for claim in claims if is_reserved_for(claim, pod) for result in results_of(claim)):
            for taint in self._taints_of(result):
                if taint["effect"] == "NoExecute":
                    yield parse_time(taint["timeAdded"]) + _patience(result, taint)

    def _taints_of(self, result: Object) -> list[Object]:
        pool = self._slices.derived(Inventory).pools.get(device_of(result)[:2])
        named = (device for device in (pool.devices if pool else ()) if device.id == device_of(result))
        return next((device.entry.get("taints", []) for device in named), [])


def _patience(result: Object, taint: Object) -> float:
    """Only a toleration that names the effect counts. The shortest decides, unless one has no end."""
    fitting = [each for each in result.get("tolerations", ()) if "effect" in each and tolerates(each, taint)]
    seconds = [each.get("tolerationSeconds", math.inf) for each in fitting]
    return math.inf if math.inf in seconds else max(min(seconds, default=0), 0)
