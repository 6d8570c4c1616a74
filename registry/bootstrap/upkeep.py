"""The API server looks after some of its first objects. It does so in rounds, which here begin only after a change."""

from collections.abc import Awaitable, Callable
from functools import partial

from ...storage.log import Log
from ...storage.record import Change
from ..meta.clock import Clock
from ..meta.tasks import Spawn

_SERVICE = ("default/kubernetes",)
# The seconds between rounds, and the keys whose deletion matters. With none, every change does.
_KEPT: dict[str, tuple[int, tuple[str, ...]]] = {
    "servicecidrs.networking.k8s.io": (10, ("kubernetes",)),
    "services": (10, _SERVICE),
    "endpoints": (10, _SERVICE),
    "endpointslices.discovery.k8s.io": (10, _SERVICE),
    "namespaces": (60, ("default", "kube-node-lease", "kube-public", "kube-system")),
    "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io": (60, ()),
    "flowschemas.flowcontrol.apiserver.k8s.io": (60, ()),
}


class Upkeep:
    def __init__(self, log: Log, clock: Clock, spawn: Spawn, mend: Callable[[str], Awaitable[bool]]) -> None:
        """`mend` puts right the objects of a resource, and tells whether it could."""
        self._clock = clock
        self._spawn = spawn
        self._mend = mend
        self._due: set[str] = set()
        for resource, (_, keys) in _KEPT.items():
            log.listen(resource, partial(self._changed, keys))
            if not all(log.get(resource, key) for key in keys):
                self._schedule(resource)

    def _changed(self, keys: tuple[str, ...], change: Change) -> None:
        if not keys or (change.after is None and change.key in keys):
            self._schedule(change.resource)

    def _schedule(self, resource: str) -> None:
        if resource not in self._due:
            self._due.add(resource)
            self._clock.call_later(_KEPT[resource][0], lambda: self._spawn(self._round(resource)))

    async def _round(self, resource: str) -> None:
        self._due.remove(resource)
        if not await self._mend(resource):
            self._schedule(resource)
