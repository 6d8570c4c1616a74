"""Lease."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ...meta.field import Errors, Path, invalid
from ...meta.objects import Object
from ...meta.rules import non_negative
from ...rest.handler import Scope
from ...rest.listing import ListOptions, Page
from ...rest.printers import AGE, NAME, Column, age
from ...rest.request import Reply, Request
from ...rest.store import Store
from ...rest.strategy import Strategy
from ...rest.watch import Watch


class LeaseStrategy(Strategy):
    gated_fields = {"CoordinatedLeaderElection": ("spec.strategy|preferredHolder",)}
    standard_finalizers_only = False
    allow_create_on_update = True
    allow_unconditional_update = False
    columns = (NAME, Column("Holder"), AGE)

    def validate(self, obj: Object) -> Errors:
        if (duration := obj["spec"].get("leaseDurationSeconds", 1)) <= 0:
            yield invalid(Path("spec", "leaseDurationSeconds"), duration, "must be greater than 0")
        yield from non_negative(obj["spec"].get("leaseTransitions"), Path("spec", "leaseTransitions"))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from self.validate(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["spec"].get("holderIdentity", ""), age(obj, now)]


class NodeLeaseHolder(Protocol):
    async def renew(self, name: str = "") -> None: ...

    def keep_renewing(self, watch: Watch) -> None: ...


class LeaseStore(Store):
    """Has the Leases of nodes renewed before they are read."""

    def __init__(
        self, scope: Scope, strategy: Strategy, *, lease_holders: Sequence[Callable[[], NodeLeaseHolder]]
    ) -> None:
        super().__init__(scope, strategy)
        self._holders = lease_holders

    async def get(self, request: Request) -> Reply:
        await self._renew(request)
        return await super().get(request)

    async def list(self, request: Request, options: ListOptions) -> Page:
        await self._renew(request)
        return await super().list(request, options)

    async def watch(self, request: Request, options: ListOptions) -> Watch:
        await self._renew(request)
        watch = await super().watch(request, options)
        for holder in self._holders_for(request):
            holder.keep_renewing(watch)
        return watch

    async def _renew(self, request: Request) -> None:
        for holder in self._holders_for(request):
            await holder.renew(request.name)

    def _holders_for(self, request: Request) -> Sequence[NodeLeaseHolder]:
        return [holder() for holder in self._holders] if request.namespace in ("", "kube-node-lease") else ()


STORE = LeaseStore
ENDPOINTS = {"": LeaseStrategy}
