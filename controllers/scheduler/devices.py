"""What a pod's ResourceClaims demand of its node, and the writes that give the pod its devices there."""

from collections.abc import Iterator

from ...registry.meta.objects import Object, dig
from ...registry.rest.client import Client
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..devices.allocator import Allocator, requests_of
from ..devices.claims import (
    DEVICE_CLASSES,
    FINALIZER,
    RESOURCE_CLAIMS,
    claim_keys,
    consumers,
    is_reserved_for,
    reserved_status,
    with_finalizers,
)
from ..nodes.placement import matches_any_term


class Devices:
    """Of a pod that has its claims."""

    def __init__(self, informer: InformerFactory, pod: Object) -> None:
        self._informer, self._pod = informer, pod
        self.claims = [informer(RESOURCE_CLAIMS).objects[key] for key in dict.fromkeys(claim_keys(pod))]
        self._pending = [claim for claim in self.claims if "allocation" not in claim["status"]]
        self._allocations: dict[str, dict[str, Object]] = {}  # by node and claim
        self._out_of_reach: list[Object] = []
        self.obstacle = next(self._faults(), "")  # on any node

    def _faults(self) -> Iterator[str]:
        for request in (way for claim in self._pending for ways in requests_of(claim) for way in ways):
            if (name := request.spec["deviceClassName"]) not in self._informer(DEVICE_CLASSES).objects:
                yield f"request {request.name}: device class {name} does not exist"

    def obstacle_on(self, node: Object) -> str:
        """Raises AllocationError."""
        elsewhere = [claim for claim in self.claims if not _is_within_reach(claim, node)]
        self._out_of_reach += elsewhere
        try:
            allocations = Allocator(self._informer, node).allocate(self._pending)
        except TimeoutError:
            return "timed out trying to allocate devices"
        if allocations is None:
            return "cannot allocate all claims"
        self._allocations[key_for(node)] = dict(zip(map(key_for, self._pending), allocations, strict=True))
        return "resourceclaim not available on the node" if elsewhere else ""

    async def reserve(self, client: Client, node: str) -> None:
        for claim in self.claims:
            if is_reserved_for(claim, self._pod):
                continue
            status, finalizers = reserved_status(claim, self._pod), claim["metadata"].get("finalizers", [])
            if allocation := self._allocations[node].get(key_for(claim)):
                status["allocation"] = allocation
            is_protected = not allocation or FINALIZER in finalizers
            current = (
                claim
                if is_protected
                else await client.update(RESOURCE_CLAIMS, with_finalizers(claim, [*finalizers, FINALIZER]))
            )
            await client.update(RESOURCE_CLAIMS, current | {"status": status}, "status")

    async def free_one(self, client: Client) -> bool:
        """Give up an allocation that keeps the pod off some node, and that no other pod uses."""
        for claim in self._out_of_reach:
            if all(consumer["uid"] == self._pod["metadata"]["uid"] for consumer in consumers(claim)):
                await client.update(RESOURCE_CLAIMS, claim | {"status": {}}, "status")
                return True
        return False


def _is_within_reach(claim: Object, node: Object) -> bool:
    selector = dig(claim, "status", "allocation", "nodeSelector")
    return selector is None or matches_any_term(selector, node)
