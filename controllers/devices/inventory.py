"""The devices that ResourceSlices offer, and which of them claims hold."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ...registry.meta.objects import Object, dig
from ...registry.rest.records import key_for
from ..nodes.placement import matches_any_term

DeviceId = tuple[str, str, str]  # a driver, a pool and a name


@dataclass(eq=False)
class Device:
    entry: Object
    offer: Object  # the spec of its slice
    is_pool_complete: bool
    verdicts: dict[str, bool] = field(default_factory=dict)  # of the selectors that have been tried

    @property
    def id(self) -> DeviceId:
        return self.offer["driver"], self.offer["pool"]["name"], self.entry["name"]

    def attribute(self, name: str) -> Object | None:
        """A device may leave out the domain if that is its driver's name."""
        attributes: dict[str, Object] = self.entry.get("attributes", {})
        return attributes.get(name, attributes.get(name.removeprefix(f"{self.offer['driver']}/")))


class Inventory:
    def __init__(self, slices: Collection[Object]) -> None:
        pools: defaultdict[tuple[str, str], list[Object]] = defaultdict(list)
        for found in sorted(slices, key=key_for):
            pools[found["spec"]["driver"], found["spec"]["pool"]["name"]].append(found["spec"])
        self._by_node: defaultdict[str | None, list[Device]] = defaultdict(list)
        for offers in pools.values():
            for device in _newest_devices(offers):
                self._by_node[device.offer.get("nodeName")].append(device)

    def on(self, node: Object) -> list[Device]:
        shared = (device for device in self._by_node[None] if _reaches(device.offer, node))
        return [*self._by_node[key_for(node)], *shared]


def _newest_devices(offers: list[Object]) -> Iterator[Device]:
    newest = max(offer["pool"]["generation"] for offer in offers)
    current = [offer for offer in offers if offer["pool"]["generation"] == newest]
    for offer in current:
        for entry in offer.get("devices", ()):
            yield Device(entry, offer, len(current) == offer["pool"]["resourceSliceCount"])


def _reaches(offer: Object, node: Object) -> bool:
    return offer.get("allNodes") or matches_any_term(offer.get("nodeSelector", {}), node)


def by_held_device(claim: Object) -> Iterator[DeviceId]:
    """Administrative access takes a device from nobody."""
    results = dig(claim, "status", "allocation", "devices", "results") or ()
    return ((result["driver"], result["pool"], result["device"]) for result in results if not result.get("adminAccess"))
