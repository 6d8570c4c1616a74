"""Finds devices on one node for all the requests of a pod's claims, going back on a choice that leads nowhere."""

from collections.abc import Iterator
from typing import NamedTuple

from ...registry.cel.device_selection import SelectorFailed, selects
from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..nodes.placement import untolerated
from .claims import DEVICE_CLASSES, RESOURCE_CLAIMS, SLICES, AllocationError
from .inventory import Device, Inventory, by_held_device

_MOST_DEVICES = 32  # of one claim
_MOST_TRIES = 20_000  # in place of the real scheduler's ten seconds


class Request(NamedTuple):
    claim: Object
    name: str  # `request`, or `request/subrequest`
    spec: Object

    def is_among(self, holder: Object) -> bool:
        """Whether a constraint or a configuration is about it."""
        names = holder.get("requests")
        return not names or self.name in names or self.name.partition("/")[0] in names


class _Pick(NamedTuple):
    request: Request
    device: Device


_Picks = tuple[_Pick, ...]


def requests_of(claim: Object) -> Iterator[list[Request]]:
    """For each of its requests the ways to meet it, the best first."""
    for request in claim["spec"]["devices"].get("requests", ()):
        ways = [Request(claim, f"{request['name']}/{way['name']}", way) for way in request.get("firstAvailable", ())]
        yield ways or [Request(claim, request["name"], request["exactly"])]


class Allocator:
    def __init__(self, informer: InformerFactory, node: Object) -> None:
        self._devices = informer(SLICES).derived(Inventory).on(node)
        self._claims, self._classes = informer(RESOURCE_CLAIMS), informer(DEVICE_CLASSES).objects
        self._tries = 0

    def allocate(self, claims: list[Object]) -> list[Object] | None:
        """An allocation for each, if all can have one. Raises AllocationError or TimeoutError."""
        picks = self._search([ways for claim in claims for ways in requests_of(claim)], ())
        if picks is None:
            return None
        return [self._allocation(claim, [pick for pick in picks if pick.request.claim is claim]) for claim in claims]

    def _search(self, needs: list[list[Request]], picks: _Picks) -> _Picks | None:
        if not needs:
            return picks
        for request in needs[0]:
            for extended in self._meet(request, picks):
                if (complete := self._search(needs[1:], extended)) is not None:
                    return complete
        return None

    def _meet(self, request: Request, picks: _Picks) -> Iterator[_Picks]:
        if request.spec["allocationMode"] == "All":
            candidates = self._all_for(request)
            count = max(len(candidates), 1)
        else:
            free = (device for device in self._devices if self._is_free(request, device, picks))
            candidates, count = [device for device in free if self._suits(request, device)], request.spec["count"]
        if count + sum(pick.request.claim is request.claim for pick in picks) <= _MOST_DEVICES:
            yield from self._choose(request, candidates, count, picks)

    def _all_for(self, request: Request) -> list[Device]:
        for device in self._devices:
            if not device.pool.is_complete:
                why = f"asks for all devices, but resource pool {'/'.join(device.id[:2])} is currently being updated"
                raise AllocationError(f"claim {key_for(request.claim)}, request {request.name}: {why}")
        return [device for device in self._devices if self._suits(request, device)]

    def _choose(self, request: Request, candidates: list[Device], count: int, picks: _Picks) -> Iterator[_Picks]:
        if not count:
            yield picks
            return
        for index in range(len(candidates) - count + 1):
            self._tries += 1
            if self._tries > _MOST_TRIES:
                raise TimeoutError
            pick = _Pick(request, candidates[index])
            if self._is_free(*pick, picks) and _keeps_constraints(pick, picks) and self._has_counters(pick, picks):
                yield from self._choose(request, candidates[index + 1 :], count - 1, (*picks, pick))

    def _is_free(self, request: Request, device: Device, picks: _Picks) -> bool:
        rivals = [pick.request for pick in picks if pick.device is device]
        if request.spec.get("adminAccess"):
            return not any(rival.claim is request.claim for rival in rivals)
        return not rivals and not self._claims.lookup(by_held_device, device.id)

    def _has_counters(self, new: _Pick, picks: _Picks) -> bool:
        """Whether its pool has enough left of the counters that it shares with other devices."""
        if not new.device.draws:
            return True
        picked = {pick.device for pick in (*picks, new)}
        taken = [
            each for each in new.device.pool.devices if each in picked or self._claims.lookup(by_held_device, each.id)
        ]
        return all(
            sum(each.draws.get(counter, 0) for each in taken) <= new.device.pool.counters.get(counter, 0)
            for counter in new.device.draws
        )

    def _suits(self, request: Request, device: Device) -> bool:
        name = request.spec["deviceClassName"]
        sources = {f"class {name}": self._classes[name]["spec"], f"claim {key_for(request.claim)}": request.spec}
        return not untolerated(request.spec, device.entry.get("taints", ())) and all(
            _passes(device, selector["cel"]["expression"], f"{source}: selector #{index}")
            for source, spec in sources.items()
            for index, selector in enumerate(spec.get("selectors", ()))
        )

    def _allocation(self, claim: Object, picks: list[_Pick]) -> Object:
        requests = {pick.request.name: pick.request for pick in picks}.values()
        from_classes = [
            config | {"source": "FromClass", "requests": [request.name]}
            for request in requests
            for config in self._classes[request.spec["deviceClassName"]]["spec"].get("config", ())
        ]
        from_claim = [
            config | {"source": "FromClaim"}
            for config in claim["spec"]["devices"].get("config", ())
            if "requests" not in config or any(request.is_among(config) for request in requests)
        ]
        devices = {"results": list(map(_result, picks)), "config": from_classes + from_claim}
        return {"devices": devices, "nodeSelector": _node_selector([pick.device.place for pick in picks])}


def _passes(device: Device, expression: str, where: str) -> bool:
    if expression not in device.verdicts:
        try:
            device.verdicts[expression] = selects(expression, device.offer["driver"], device.entry)
        except SelectorFailed as error:
            raise AllocationError(f"{where}: CEL runtime error: {error}") from None
    return device.verdicts[expression]


def _keeps_constraints(new: _Pick, picks: _Picks) -> bool:
    claim = new.request.claim
    for constraint in claim["spec"]["devices"].get("constraints", ()):
        if new.request.is_among(constraint):
            must_match = "matchAttribute" in constraint
            name = constraint["matchAttribute" if must_match else "distinctAttribute"]
            bound = (pick for pick in picks if pick.request.claim is claim and pick.request.is_among(constraint))
            value = new.device.attribute(name)
            if value is None or any((pick.device.attribute(name) == value) != must_match for pick in bound):
                return False
    return True


def _result(pick: _Pick) -> Object:
    identity = dict(zip(("driver", "pool", "device"), pick.device.id, strict=True))
    return {"request": pick.request.name, **identity, "adminAccess": pick.request.spec.get("adminAccess")}


def _node_selector(offers: list[Object]) -> Object | None:
    """The nodes that reach all of these slices or devices."""
    if name := next((offer["nodeName"] for offer in offers if "nodeName" in offer), None):
        return {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [name]}]}]}
    merged: dict[str, list[Object]] = {}
    for offer in offers:
        for field, rules in offer["nodeSelector"]["nodeSelectorTerms"][0].items() if "nodeSelector" in offer else ():
            merged.setdefault(field, []).extend([rule for rule in rules if rule not in merged[field]])
    return {"nodeSelectorTerms": [merged]} if merged else None
