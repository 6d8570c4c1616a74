"""What is left of a device, after the claims that hold it and the picks of the search so far."""

from collections.abc import Iterator

from ...registry.helpers.pod_resources import parse_amounts
from ...registry.meta.objects import Object
from ...registry.rest.informer import Informer
from ...registry.versions.features import Features
from ..nodes.placement import untolerated
from .capacity import consumption, fits
from .claims import device_of, results_of
from .inventory import Device, DeviceId
from .requests import Pick, Picks


class Stock:
    def __init__(self, claims: Informer, features: Features) -> None:
        self._claims, self._features = claims, features

    def is_free(self, new: Pick, picks: Picks) -> bool:
        rivals = [pick.request for pick in picks if pick.device is new.device and not pick.device.is_shared]
        if new.request.spec.get("adminAccess"):
            return not any(rival.claim is new.request.claim for rival in rivals)
        return not rivals and all("shareID" in result for result in self._holdings(new.device))

    def can_serve(self, new: Pick, picks: Picks) -> bool:
        taints = new.device.entry.get("taints", ()) if self._features.on("DRADeviceTaints") else ()
        is_tolerated = not taints or not untolerated(new.request.spec, taints)
        return is_tolerated and self._has_counters(new, picks) and self.has_capacity(new, picks)

    def _has_counters(self, new: Pick, picks: Picks) -> bool:
        """Whether its pool has enough left of the counters that it shares with other devices."""
        if not new.device.draws:
            return True
        pool, picked = new.device.pool, {pick.device for pick in (*picks, new)}
        taken = [each for each in pool.devices if each in picked or self._claims.lookup(_by_held_device, each.id)]
        return all(
            sum(each.draws.get(counter, 0) for each in taken) <= pool.counters.get(counter, 0)
            for counter in new.device.draws
        )

    def has_capacity(self, new: Pick, picks: Picks) -> bool:
        if not self._features.on("DRAConsumableCapacity"):
            return True
        device = new.device
        shares = [parse_amounts(result.get("consumedCapacity")) for result in self._holdings(device)]
        shares += [consumption(p.request.spec, device.entry) for p in picks if p.device is device and device.is_shared]
        return fits(new.request.spec, device.entry, shares)

    def _holdings(self, device: Device) -> list[Object]:
        """The results of other claims that name it."""
        claims = self._claims.lookup(_by_held_device, device.id)
        return [result for claim in claims for result in _held(claim) if device_of(result) == device.id]


def _held(claim: Object) -> list[Object]:
    """Administrative access takes a device from nobody."""
    return [result for result in results_of(claim) if not result.get("adminAccess")]


def _by_held_device(claim: Object) -> Iterator[DeviceId]:
    return map(device_of, _held(claim))
