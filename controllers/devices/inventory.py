"""The devices that ResourceSlices offer, pool by pool."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..nodes.placement import matches_any_term

DeviceId = tuple[str, str, str]  # a driver, a pool and a name
# Billionths, by the slice that keeps a set to itself (as before 1.35), the set, and its counter.
Counters = dict[tuple[str, str, str], int]


@dataclass(eq=False)
class Device:
    entry: Object
    offer: Object  # the spec of its slice
    pool: "Pool"
    draws: Counters
    verdicts: dict[str, bool] = field(default_factory=dict)  # of the selectors that have been tried

    @cached_property
    def id(self) -> DeviceId:
        return self.offer["driver"], self.offer["pool"]["name"], self.entry["name"]

    @property
    def place(self) -> Object:
        """What says which nodes reach it."""
        return self.entry if self.offer.get("perDeviceNodeSelection") else self.offer

    @property
    def is_shared(self) -> bool:
        return bool(self.entry.get("allowMultipleAllocations"))

    def attribute(self, name: str) -> Object | None:
        """A device may leave out the domain if that is its driver's name."""
        attributes: dict[str, Object] = self.entry.get("attributes", {})
        return attributes.get(name, attributes.get(name.removeprefix(f"{self.offer['driver']}/")))


class _Slice(NamedTuple):
    spec: Object
    devices: list[Device]

    @property
    def places(self) -> list[Object]:
        """A slice of nothing but counters is for every node."""
        if "sharedCounters" in self.spec and not self.devices:
            return [{"allNodes": True}]
        return [device.place for device in self.devices] if self.spec.get("perDeviceNodeSelection") else [self.spec]

    @property
    def makes_pods_wait(self) -> bool:
        return any("bindingConditions" in device.entry for device in self.devices)


class Supply(NamedTuple):
    """What one pool has for one node."""

    pool: "Pool"
    devices: list[Device]
    is_complete: bool
    fault: str  # why the pool is invalid


class Pool:
    """Its slices of the newest generation."""

    def __init__(self, slices: list[Object]) -> None:
        newest = max(found["spec"]["pool"]["generation"] for found in slices)
        self.counters: Counters = {}
        self.slices = [self._read(found) for found in slices if found["spec"]["pool"]["generation"] == newest]
        self.devices = [device for found in self.slices for device in found.devices]
        self.driver, self.name = slices[0]["spec"]["driver"], slices[0]["spec"]["pool"]["name"]

    def _read(self, found: Object) -> _Slice:
        spec = found["spec"]
        keeper = key_for(found) if "sharedCounters" in spec and "devices" in spec else ""
        self.counters |= _counters(keeper, spec.get("sharedCounters", ()), "name")
        draws = (
            _counters(keeper, entry.get("consumesCounters", ()), "counterSet") for entry in spec.get("devices", ())
        )
        return _Slice(
            spec, [Device(e, spec, self, each) for e, each in zip(spec.get("devices", ()), draws, strict=True)]
        )

    def supply_for(self, node: Object, features: Features) -> Supply | None:
        reached = [found for found in self.slices if any(_reaches(place, node) for place in found.places)]
        if not reached:
            return None
        if not features.since("1.36"):
            reached.sort(key=lambda found: found.makes_pods_wait)
        listed = [device for found in reached for device in found.devices]
        count = reached[0].spec["pool"]["resourceSliceCount"]
        is_complete = count == len(reached) or (features.since("1.35") and count == len(self.slices))
        twice = _repeated(device.entry["name"] for device in listed)
        fault = f"duplicate device name {twice}" if twice else self._counters_fault if features.since("1.35") else ""
        return Supply(self, [device for device in listed if _reaches(device.place, node)], is_complete, fault)

    @cached_property
    def _counters_fault(self) -> str:
        if twice := _repeated(each["name"] for found in self.slices for each in found.spec.get("sharedCounters", ())):
            return f"duplicate counter set name {twice}"
        unknown = (counter for device in self.devices for counter in device.draws if counter not in self.counters)
        return next((f"counter {name} not found in counter set {among}" for _, among, name in unknown), "")


class Inventory:
    def __init__(self, slices: Collection[Object]) -> None:
        grouped: defaultdict[tuple[str, str], list[Object]] = defaultdict(list)
        for found in sorted(slices, key=key_for):
            grouped[next(by_pool(found))].append(found)
        self.pools = {name: Pool(members) for name, members in grouped.items()}
        self._by_node: defaultdict[str | None, set[tuple[str, str]]] = defaultdict(set)
        for name, pool in self.pools.items():
            for place in (place for found in pool.slices for place in found.places):
                self._by_node[place.get("nodeName")].add(name)

    def on(self, node: Object, features: Features) -> list[Supply]:
        """By name, but pools whose devices make a pod wait are last."""
        pools = (self.pools[name] for name in sorted(self._by_node[key_for(node)] | self._by_node[None]))
        supplies = filter(None, (pool.supply_for(node, features) for pool in pools))
        return sorted(supplies, key=lambda supply: any("bindingConditions" in each.entry for each in supply.devices))


def by_pool(found: Object) -> Iterator[tuple[str, str]]:
    yield found["spec"]["driver"], found["spec"]["pool"]["name"]


def _counters(keeper: str, sets: Iterable[Object], key: str) -> Counters:
    return {
        (keeper, each[key], name): Quantity.parse(held["value"]).nanos
        for each in sets
        for name, held in each["counters"].items()
    }


def _repeated(names: Iterable[str]) -> str:
    return next((name for name, count in Counter(names).items() if count > 1), "")


def _reaches(place: Object, node: Object) -> bool:
    if "nodeName" in place:
        return bool(place["nodeName"] == node["metadata"]["name"])
    return place.get("allNodes") or matches_any_term(place.get("nodeSelector", {}), node)
