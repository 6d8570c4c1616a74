"""Finds devices on one node for all the requests of a pod's claims, going back on a choice that leads nowhere."""

from collections.abc import Iterator

from ...registry.cel.device_selection import SelectorFailed, selects
from ...registry.helpers.device_classes import DEVICE_CLASSES, RESOURCE_CLAIMS
from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from .claims import SLICES, AllocationError
from .inventory import Device, Inventory, Supply
from .requests import Pick, Picks, Request, requests_of
from .stock import Stock

_MOST_DEVICES = 32  # of one claim
_MOST_TRIES = 20_000  # in place of the real scheduler's ten seconds
_TIMED_OUT = "timed out trying to allocate devices"


class NoAllocation(Exception):
    """Why this node will not do."""


class Allocator:
    def __init__(self, informer: InformerFactory, features: Features, node: Object) -> None:
        self._features, self._node = features, node
        self._supplies = informer(SLICES).derived(Inventory).on(node, features)
        self._devices = [device for supply in self._supplies if self._is_usable(supply) for device in supply.devices]
        self._stock, self._classes = Stock(informer(RESOURCE_CLAIMS), features), informer(DEVICE_CLASSES).objects
        self._tries = 0

    def _is_usable(self, supply: Supply) -> bool:
        return not supply.fault and (supply.is_complete or not self._features.since("1.35"))

    def allocate(self, claims: list[Object]) -> Picks:
        """Raises NoAllocation or AllocationError."""
        for claim in claims:
            if (least := sum(min(map(self._count_of, ways)) for ways in requests_of(claim))) > _MOST_DEVICES:
                why = f"number of requested devices {least} exceeds the claim limit of {_MOST_DEVICES}"
                raise AllocationError(f"claim {key_for(claim)}: {why}")
        if (picks := self._search([ways for claim in claims for ways in requests_of(claim)], ())) is None:
            raise self._failure()
        return picks

    def _failure(self) -> Exception:
        for supply in self._supplies:
            if supply.fault and not self._features.since("1.35"):
                return AllocationError(f"pool {supply.pool.name} is invalid: {supply.fault}")
            if supply.fault and supply.is_complete:
                return NoAllocation("invalid resource pools were encountered")
        return NoAllocation("cannot allocate all claims")

    def _count_of(self, request: Request) -> int:
        return len(self._all_for(request)) if request.spec["allocationMode"] == "All" else request.spec["count"]

    def _search(self, needs: list[list[Request]], picks: Picks) -> Picks | None:
        if not needs:
            return picks
        for request in needs[0]:
            if self._count_of(request) + sum(pick.request.claim is request.claim for pick in picks) > _MOST_DEVICES:
                continue
            meet = self._take_all if request.spec["allocationMode"] == "All" else self._take_some
            for extended in meet(request, picks):
                if (complete := self._search(needs[1:], extended)) is not None:
                    return complete
        return None

    def _all_for(self, request: Request) -> list[Device]:
        for supply in self._supplies:
            if supply.fault or not supply.is_complete:
                state = "invalid" if supply.is_complete else "being updated"
                why = f"asks for all devices, but resource pool {supply.pool.driver}/{supply.pool.name} is currently"
                raise AllocationError(f"{_subject(request)}: {why} {state}")
        suitable = (device for device in self._devices if self._suits(request, device))
        return [device for device in suitable if self._stock.has_capacity(Pick(request, device), ())]

    def _take_all(self, request: Request, picks: Picks) -> Iterator[Picks]:
        wanted = [Pick(request, device) for device in self._all_for(request)]
        for pick in wanted:
            if not self._stock.is_free(pick, picks) or not self._stock.can_serve(pick, picks):
                return
            if not _keeps_constraints(pick, picks):
                why = f"cannot add device {'/'.join(pick.device.id)} because a claim constraint would not be satisfied"
                raise AllocationError(f"{_subject(request)}: {why}")
            picks += (pick,)
        if wanted:
            yield picks

    def _take_some(self, request: Request, picks: Picks) -> Iterator[Picks]:
        """A selector that fails on a device is a fault only if the devices before it do not suffice."""
        candidates, count, fault = list[Pick](), request.spec["count"], None
        try:
            for pick in (Pick(request, device) for device in self._devices):
                if self._stock.is_free(pick, picks) and self._suits(*pick) and self._stock.can_serve(pick, picks):
                    candidates += [pick] * (count if pick.device.is_shared and not self._features.since("1.36") else 1)
        except AllocationError as error:
            fault = error
        yield from self._choose(candidates, count, picks)
        if fault:
            raise fault

    def _choose(self, candidates: list[Pick], count: int, picks: Picks) -> Iterator[Picks]:
        if not count:
            yield picks
            return
        for index in range(len(candidates) - count + 1):
            self._count_try()
            if _keeps_constraints(pick := candidates[index], picks) and self._stock.can_serve(pick, picks):
                yield from self._choose(candidates[index + 1 :], count - 1, (*picks, pick))

    def _count_try(self) -> None:
        self._tries += 1
        if self._tries > _MOST_TRIES:
            is_error = self._features.since("1.36")
            raise AllocationError(f"node {key_for(self._node)}: {_TIMED_OUT}") if is_error else NoAllocation(_TIMED_OUT)

    def _suits(self, request: Request, device: Device) -> bool:
        name = request.spec["deviceClassName"]
        sources = {f"class {name}": self._classes[name]["spec"], f"claim {key_for(request.claim)}": request.spec}
        return all(
            _passes(device, selector["cel"]["expression"], f"{source}: selector #{index}")
            for source, spec in sources.items()
            for index, selector in enumerate(spec.get("selectors", ()))
        )


def _subject(request: Request) -> str:
    return f"claim {key_for(request.claim)}, request {request.spec.get('name', request.name)}"


def _passes(device: Device, expression: str, where: str) -> bool:
    if expression not in device.verdicts:
        try:
            device.verdicts[expression] = selects(expression, device.offer["driver"], device.entry)
        except SelectorFailed as error:
            raise AllocationError(f"{where}: CEL runtime error: {error}") from None
    return device.verdicts[expression]


def _keeps_constraints(new: Pick, picks: Picks) -> bool:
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
