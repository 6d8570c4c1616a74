"""Says who is to grow a claim that asks for more than it has."""

from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ..runtime.controller import Controller, unless_gone
from .matching import CLAIMS, VOLUMES, annotated, is_reserved_for, requested
from .migration import driver_of, migrated_plugin

_RESIZER = "volume.kubernetes.io/storage-resizer"


def _size(claim: Object) -> Quantity:
    return Quantity.parse(dig(claim, "status", "capacity", "storage") or "0")


class Expander(Controller[str]):
    component = "volume_expand"

    def watch(self) -> None:
        self._claims = self.observe(CLAIMS, self._changed)

    def _changed(self, old: Object | None, new: Object | None) -> None:
        is_resized = old is None or new is None or requested(new) > requested(old) or _size(new) > _size(old)
        if new and is_resized and "volumeName" in new["spec"]:
            self.enqueue(key_for(new))

    async def sync(self, key: str) -> None:
        claim = self._claims.objects.get(key)
        volume = claim and self.informer(VOLUMES).get("", claim["spec"].get("volumeName", ""))
        if not claim or not volume or not is_reserved_for(volume, claim):
            return
        if claim["status"].get("phase") != "Bound" or requested(claim) <= _size(claim):
            return
        if (plugin := migrated_plugin(volume)) is None:
            self.events.normal(claim, "ExternalExpanding", "waiting for an external controller to expand this PVC")
            return
        if annotations_of(claim).get(_RESIZER) != driver_of(plugin):
            with unless_gone():
                await self.client.update(CLAIMS, annotated(claim, {_RESIZER: driver_of(plugin)}))
        why = f"CSI migration enabled for {plugin}; waiting for external resizer to expand the pvc"
        self.events.normal(claim, "ExternalExpanding", why)
