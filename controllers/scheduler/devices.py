"""What a pod's ResourceClaims and extended resources demand of its node, and which devices it would get there."""

from collections.abc import Iterator

from ...registry.helpers.device_classes import DEVICE_CLASSES, IMPLICIT, RESOURCE_CLAIMS
from ...registry.meta.clock import Clock
from ...registry.meta.objects import Object, dig
from ...registry.rest.client import Client
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..devices.allocation import allocation_of
from ..devices.allocator import Allocator, NoAllocation
from ..devices.binding import binding_fault
from ..devices.claims import claim_keys, consumers, is_reserved_for, resources_of_classes, results_of
from ..devices.extended import ExtendedClaim, extended_claim_of, new_extended_claim
from ..devices.requests import Picks, requests_of
from ..devices.reservation import Reservation, delete_claim
from ..nodes.placement import matches_any_term
from .occupancy import allocatable

_MOST_WAYS = 8  # of a `firstAvailable`


class Devices:
    """Of a pod that has its claims."""

    def __init__(self, informer: InformerFactory, features: Features, clock: Clock, pod: Object) -> None:
        self._informer, self._features, self._clock, self._pod = informer, features, clock, pod
        self._classes = resources_of_classes(informer, features, pod)
        self._extended = extended_claim_of(informer, pod) if self._classes else None
        self._claims = [informer(RESOURCE_CLAIMS).objects[key] for key in dict.fromkeys(claim_keys(pod))]
        self._pending = [claim for claim in self._claims if "allocation" not in claim["status"]]
        self._found: dict[str, tuple[Picks, ExtendedClaim | None]] = {}  # by node
        self._unavailable: list[Object] = []
        self.obstacle = next(self._faults(), "")  # on any node

    def _faults(self) -> Iterator[str]:
        for request in (way for claim in self._pending for ways in requests_of(claim) for way in ways):
            if (name := request.spec["deviceClassName"]) not in self._informer(DEVICE_CLASSES).objects:
                yield f"request {request.name}: device class {name} does not exist"

    def stand_for(self, resource: str, node: Object) -> bool:
        """A node that has the resource itself, as from a device plugin, gives that."""
        if resource not in self._classes:
            return False
        if self._features.since("1.35"):
            return not allocatable(node, resource)
        return resource not in node["status"].get("allocatable", ())

    def obstacle_on(self, node: Object) -> str:
        """Raises AllocationError."""
        if self._extended and not (self._is_published(self._extended) and _is_within_reach(self._extended, node)):
            return "cannot schedule extended resource claim"
        unavailable = [claim for claim in self._claims if not self._is_available(claim, node)]
        new = None if self._extended else self._new_claim_on(node)
        wanted = [*self._pending, new.claim] if new else self._pending
        try:
            self._found[key_for(node)] = Allocator(self._informer, self._features, node).allocate(wanted), new
        except NoAllocation as lack:
            return str(lack)
        self._unavailable += unavailable
        return "resourceclaim not available on the node" if unavailable else ""

    def _is_published(self, claim: Object) -> bool:
        """Any other is left over from an attempt that broke off."""
        named = dig(self._pod, "status", "extendedResourceClaimStatus", "resourceClaimName")
        return named == claim["metadata"]["name"] and is_reserved_for(claim, self._pod)

    def _is_available(self, claim: Object, node: Object) -> bool:
        """A pod that waits for the claim's binding conditions learns of their failure as an error."""
        has_failed = not is_reserved_for(claim, self._pod) and binding_fault(claim, self._clock.now(), self._features)
        return _is_within_reach(claim, node) and not has_failed

    def _new_claim_on(self, node: Object) -> ExtendedClaim | None:
        """1.34 lets the implicit name of a class pass, but claims nothing for it."""
        known = (name for name in self._classes if self._features.since("1.35") or not name.startswith(IMPLICIT))
        classes = {name: self._classes[name] for name in known if self.stand_for(name, node)}
        return new_extended_claim(self._pod, classes, self._features) if classes else None

    def scores(self, nodes: list[Object]) -> list[int]:
        """From 1.35, a node is the better the earlier the ways of `firstAvailable` that it meets."""
        merits = [self._merit(self._found[key_for(node)][0]) for node in nodes]
        return [100 * merit // max(merits) for merit in merits] if self._features.since("1.35") and any(merits) else []

    def _merit(self, picks: Picks) -> int:
        merit = 0
        for claim in self._claims:
            met = {pick.request.name for pick in picks if pick.request.claim is claim}
            met.update(result["request"] for result in results_of(claim))
            ranked = (entry for ways in requests_of(claim) for entry in enumerate(ways))
            merit += sum(_MOST_WAYS - rank for rank, way in ranked if "/" in way.name and way.name in met)
        return merit

    def reservation_on(self, node: str, client: Client) -> Reservation:
        (picks, new), classes = self._found[node], self._informer(DEVICE_CLASSES).objects
        claims = [*self._claims, *filter(None, [new.claim if new else self._extended])]
        allocations = {
            key_for(claim): allocation_of(claim, picks, node, classes, self._features)
            for claim in claims
            if "allocation" not in claim["status"]
        }
        return Reservation(client, self._features, self._clock, self._pod, claims, allocations, new)

    async def free_one(self, client: Client) -> str:
        """Give up an allocation that keeps the pod off some node, and that no other pod uses. Says what it did."""
        for claim in self._unavailable:
            if all(consumer["uid"] == self._pod["metadata"]["uid"] for consumer in consumers(claim)):
                await client.update(RESOURCE_CLAIMS, claim | {"status": {}}, "status")
                return "deallocation of ResourceClaim completed"
        if self._extended:
            await delete_claim(client, self._extended)
            return "deletion of ResourceClaim completed"
        return ""


def _is_within_reach(claim: Object, node: Object) -> bool:
    selector = dig(claim, "status", "allocation", "nodeSelector")
    return selector is None or matches_any_term(selector, node)
