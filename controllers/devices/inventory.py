"""The devices that ResourceSlices offer, and which of them claims hold."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ..nodes.placement import matches_any_term

DeviceId = tuple[str, str, str]  # a driver, a pool and a name


Counters = dict[tuple[str, str], int]  # billionths, by the names of a set and of its counter


@dataclass(eq=False)
class Pool:
    counters: Counters
    is_complete: bool
    devices: "list[Device]" = field(default_factory=list)


@dataclass(eq=False)
class Device:
    entry: Object
    offer: Object  # the spec of its slice
    pool: Pool
    verdicts: dict[str, bool] = field(default_factory=dict)  # of the selectors that have been tried

    @property
    def id(self) -> DeviceId:
        return self.offer["driver"], self.offer["pool"]["name"], self.entry["name"]

    @property
    def place(self) -> Object:
        """What says which nodes reach it."""
        return self.entry if self.offer.get("perDeviceNodeSelection") else self.offer

    @cached_property
    def draws(self) -> Counters:
        return _counters(self.entry.get("consumesCounters", ()), "counterSet")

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
                self._by_node[device.place.get("nodeName")].append(device)

    def on(self, node: Object) -> list[Device]:
        shared = (device for device in self._by_node[None] if _reaches(device.place, node))
        return [*self._by_node[key_for(node)], *shared]


def _newest_devices(offers: list[Object]) -> list[Device]:
    newest = max(offer["pool"]["generation"] for offer in offers)
    current = [offer for offer in offers if offer["pool"]["generation"] == newest]
    counters = _counters((each for offer in current for each in offer.get("sharedCounters", ())), "name")
    pool = Pool(counters, len(current) == current[0]["pool"]["resourceSliceCount"])
    pool.devices += (Device(entry, offer, pool) for offer in current for entry in offer.get("devices", ()))
    return pool.devices


def _counters(sets: Iterable[Object], key: str) -> Counters:
    return {
        (each[key], name): Quantity.parse(held["value"]).nanos
        for each in sets
        for name, held in each["counters"].items()
    }


def _reaches(offer: Object, node: Object) -> bool:
    return offer.get("allNodes") or matches_any_term(offer.get("nodeSelector", {}), node)


def by_held_device(claim: Object) -> Iterator[DeviceId]:
    """Administrative access takes a device from nobody."""
    results = dig(claim, "status", "allocation", "devices", "results") or ()
    return ((result["driver"], result["pool"], result["device"]) for result in results if not result.get("adminAccess"))
