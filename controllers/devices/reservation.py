"""The writes that give a pod its devices on the node that was chosen for it, and that take them back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...registry.helpers.device_classes import RESOURCE_CLAIMS, is_extended_claim
from ...registry.meta.clock import Clock
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.rest.client import Client
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from .binding import binding_fault, deadline_of, has_conditions, is_ready
from .claims import FINALIZER, Refused, consumers, is_reserved_for, reserved_status, with_finalizers
from .extended import ExtendedClaim


@dataclass
class Reservation:
    client: Client
    features: Features
    clock: Clock
    pod: Object
    claims: list[Object]  # each is replaced as it is written
    allocations: dict[str, Object]  # for those that have none
    extended: ExtendedClaim | None  # the last of the claims, if it is yet to be created

    async def write(self) -> bool:
        """Whether there was anything to write. Raises Refused, or ApiError for a conflict."""
        lacking = [index for index, claim in enumerate(self.claims) if not is_reserved_for(claim, self.pod)]
        for index in lacking:
            allocation = self.allocations.get(key_for(self.claims[index]))
            if self.extended and self.claims[index] is self.extended.claim:
                await self._create(index)
            if allocation:
                await self._protect(index)
            await self._reserve(index, allocation)
        if self.extended:
            await self._publish(self.claims[-1], self.extended.mappings)
        return bool(lacking)

    async def _create(self, index: int) -> None:
        meta = self.claims[index]["metadata"] | {"name": ""}
        with _step(f"create claim for extended resources {meta['namespace']}/"):
            self.claims[index] = await self.client.create(RESOURCE_CLAIMS, self.claims[index] | {"metadata": meta})

    async def _protect(self, index: int) -> None:
        claim = self.claims[index]
        if FINALIZER not in (finalizers := claim["metadata"].get("finalizers", [])):
            with _step(f"add finalizer to claim {key_for(claim)}"):
                protected = with_finalizers(claim, [*finalizers, FINALIZER])
                self.claims[index] = await self.client.update(RESOURCE_CLAIMS, protected)

    async def _reserve(self, index: int, allocation: Object | None) -> None:
        claim = self.claims[index]
        status = reserved_status(claim, self.pod)
        if allocation:
            stamp = self.clock.timestamp() if self.features.on("DRADeviceBindingConditions") else None
            status["allocation"] = allocation | {"allocationTimestamp": stamp}
        with _step(f"add {'allocation and ' if allocation else ''}reservation to claim {key_for(claim)}"):
            self.claims[index] = await self.client.update(RESOURCE_CLAIMS, claim | {"status": status}, "status")

    async def _publish(self, claim: Object, mappings: list[Object]) -> None:
        told = {"resourceClaimName": claim["metadata"]["name"], "requestMappings": mappings}
        meta, patch = self.pod["metadata"], {"status": {"extendedResourceClaimStatus": told}}
        with _step(f"update pod {key_for(self.pod)} ExtendedResourceClaimStatus"):
            await self.client.patch("pods", meta["namespace"], meta["name"], patch, subresource="status")

    async def undo(self) -> None:
        """The pod's own claims keep their allocations."""
        for claim in self.claims:
            if is_extended_claim(claim) and "uid" in claim["metadata"]:
                await delete_claim(self.client, claim)
            elif is_reserved_for(claim, self.pod):
                others = [each for each in consumers(claim) if each["uid"] != self.pod["metadata"]["uid"]]
                status = claim["status"] | {"reservedFor": others}
                await self.client.update(RESOURCE_CLAIMS, claim | {"status": status}, "status")

    @property
    def has_conditions(self) -> bool:
        return self.features.on("DRADeviceBindingConditions") and any(map(has_conditions, self.claims))

    @property
    def is_ready(self) -> bool:
        return all(map(is_ready, self.claims))

    def next_look(self, deadline: float) -> float:
        return min(deadline, *map(deadline_of, self.claims))

    def fault(self, deadline: float) -> str:
        """Why the wait for the binding conditions is over, though the pod is not to be bound."""
        now = self.clock.now()
        if now >= deadline and not self.is_ready:
            return "device binding timeout" + (": context deadline exceeded" if self.features.since("1.36") else "")
        return next(filter(None, (binding_fault(claim, now, self.features) for claim in self.claims)), "")


async def delete_claim(client: Client, claim: Object) -> None:
    meta = claim["metadata"]
    others = [name for name in meta.get("finalizers", ()) if name != FINALIZER]
    await client.update(RESOURCE_CLAIMS, with_finalizers(claim, others))
    await client.delete(RESOURCE_CLAIMS, meta["namespace"], meta["name"])


@contextmanager
def _step(name: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.code in (404, 409):
            raise
        raise Refused(name, error) from error
