"""Has a pod scrub a released volume whose reclaim policy is `Recycle`, and then frees the volume."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import object_after
from ...registry.rest.records import key_for
from ...storage.record import Change, key_of
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller
from ..runtime.owners import is_leaving
from .matching import CLAIMS, RECYCLABLE, VOLUMES, by_claim, capacity, claims_of, unbound

_NAMESPACE, _PREFIX = "default", "recycler-for-"
_KEY_PREFIX = key_of(_NAMESPACE, _PREFIX)
_SECONDS_PER_GIB, _LEAST_SECONDS = 30, {"hostPath": 60, "nfs": 300}
_FIRST_DELAY, _LONGEST_DELAY = 15, 300
_IMAGE = "registry.k8s.io/build-image/debian-base:bookworm-v1.0.6"
_SCRIPT = 'test -e /scrub && find /scrub -mindepth 1 -delete && test -z "$(ls -A /scrub)" || exit 1'


class _Retry(NamedTuple):
    due: float
    delay: float


class Recycler(Controller[str]):
    component = "persistentvolume-controller"

    def __init__(
        self, context: ControllerContext, name: str, *, scrub_volume: Callable[[Object, Object], None]
    ) -> None:
        self._scrub_volume = scrub_volume
        super().__init__(context, name)

    def watch(self) -> None:
        # By the volume's name
        self._started: set[str] = set()
        self._retries: dict[str, _Retry] = {}
        self._news: defaultdict[str, list[Object]] = defaultdict(list)  # Events of its pod
        self._volumes = self.follow(VOLUMES)
        self._pods = self.observe("pods", self._pod_changed)
        self.log.listen("events", self._event_changed)

    def resume(self) -> None:
        for memory in (self._started, self._retries, self._news):
            memory.clear()
        super().resume()

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        pod = new or old or {}
        if (key := key_for(pod)).startswith(_KEY_PREFIX):
            self.enqueue(key.removeprefix(_KEY_PREFIX))
        for claim in claims_of(pod) if not new or has_finished(new) else ():
            for volume in self._volumes.lookup(by_claim, claim):
                self.enqueue(key_for(volume))

    def _event_changed(self, change: Change) -> None:
        if not change.before and change.key.startswith(_KEY_PREFIX) and (event := object_after(change)):
            self._news[name := event["involvedObject"].get("name", "").removeprefix(_PREFIX)].append(event)
            self.enqueue(name)

    async def sync(self, key: str) -> None:
        volume, news = self._volumes.objects.get(key), self._news.pop(key, ())
        for event in news if volume else ():
            record = self.events.warning if event.get("type") == "Warning" else self.events.normal
            record(self._volumes.objects[key], "RecyclerPod", f"Recycler pod: {event.get('message', '')}")
        if volume is None or not _awaits_recycling(volume):
            self._started.discard(key)
            self._retries.pop(key, None)
        elif (pod := self._pods.get(_NAMESPACE, _PREFIX + key)) is None:
            await self._start(volume)
        elif has_finished(pod) and not is_leaving(pod):
            await self._finish(volume, pod)

    async def _start(self, volume: Object) -> None:
        key, claim = key_for(volume), next(by_claim(volume))
        users = sorted(key_for(pod) for pod in self._pods.lookup(claims_of, claim) if not has_finished(pod))
        if key in self._started:
            await self._fail(volume, "failed to recycle volume: recycler pod was deleted")
        elif key in self._retries and self._retries[key].due > self.clock.now():
            self.enqueue_at(key, self._retries[key].due)
        elif users and claim not in self.informer(CLAIMS).objects:
            self.events.normal(volume, "VolumeFailedRecycle", f"Volume is used by pods: {','.join(users)}")
        else:
            try:
                await self.client.create("pods", _pod_for(volume))
                self._started.add(key)
            except ApiError as error:
                await self._fail(volume, f"unexpected error creating recycler pod:  {error}")

    async def _finish(self, volume: Object, pod: Object) -> None:
        await self.delete("pods", pod)
        self._started.discard(key_for(volume))
        if pod["status"]["phase"] == "Failed":
            why = pod["status"].get("message") or "pod failed, pod.Status.Message unknown"
            await self._fail(volume, f"failed to recycle volume: {why}")
            return
        self._scrub_volume(volume, pod)
        self.events.normal(volume, "VolumeRecycled", "Volume recycled")
        await self.client.update(VOLUMES, unbound(volume))

    async def _fail(self, volume: Object, why: str) -> None:
        key, message = key_for(volume), f"Recycle failed: {why}"
        delay = min(2 * self._retries[key].delay, _LONGEST_DELAY) if key in self._retries else _FIRST_DELAY
        self._started.discard(key)
        self._retries[key] = _Retry(self.clock.now() + delay, delay)
        self.enqueue_after(key, delay)
        if volume["status"]["phase"] != "Failed":
            await self.write_status(VOLUMES, volume, {"phase": "Failed", "message": message})
            self.events.warning(volume, "VolumeFailedRecycle", message)


def _awaits_recycling(volume: Object) -> bool:
    spec = volume["spec"]
    is_released = volume["status"].get("phase") in ("Released", "Failed") and bool(dig(spec, "claimRef", "uid"))
    return is_released and spec["persistentVolumeReclaimPolicy"] == "Recycle" and not spec.keys().isdisjoint(RECYCLABLE)


def _pod_for(volume: Object) -> Object:
    [source] = volume["spec"].keys() & RECYCLABLE
    place = {field: value for field, value in volume["spec"][source].items() if field in ("server", "path")}
    container = {"name": "pv-recycler", "image": _IMAGE, "command": ["/bin/sh"], "args": ["-c", _SCRIPT]}
    spec = {
        "activeDeadlineSeconds": max(capacity(volume).value // 2**30 * _SECONDS_PER_GIB, _LEAST_SECONDS[source]),
        "restartPolicy": "Never",
        "volumes": [{"name": "vol", source: place}],
        "containers": [container | {"volumeMounts": [{"name": "vol", "mountPath": "/scrub"}]}],
    }
    return {"metadata": {"name": _PREFIX + key_for(volume), "namespace": _NAMESPACE}, "spec": spec}
