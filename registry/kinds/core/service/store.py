"""What goes with a Service: an IPAddress for each cluster IP, and its Endpoints when it is deleted."""

import asyncio
import uuid
from contextlib import suppress

from .....storage.errors import Outdated
from .....storage.record import Record
from ....bootstrap.network import ip_address_for
from ....catalog.catalog import Catalog
from ....meta.addresses import Address
from ....meta.errors import ApiError
from ....meta.objects import Object
from ....rest import records
from ....rest.client import Client
from ....rest.handler import Scope
from ....rest.request import Reply, Request
from ....rest.store import Store
from ....rest.strategy import Strategy
from .pools import IP_ADDRESSES, addresses_of


class ServiceStore(Store):
    """Each step is shielded: a client that hangs up must not leave an address without its Service."""

    def __init__(self, scope: Scope, strategy: Strategy, *, catalog: Catalog, client: Client) -> None:
        super().__init__(scope, strategy)
        self.catalog = catalog
        self.client = client

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        commit = super().commit
        before, after = addresses_of((old or self.scheme.read(record)) if record else None), addresses_of(obj)
        if request.dry_run or before == after:
            return await commit(request, obj, record, old)

        async def commit_with_addresses() -> Reply:
            reply = await commit(request, obj, record, old)
            await self._release([address for address in before if address not in after])
            await self._publish([address for address in after if address not in before], obj["metadata"])
            return reply

        return await asyncio.shield(commit_with_addresses())

    async def remove(self, request: Request, record: Record) -> None:
        remove = super().remove

        async def remove_with_dependents() -> None:
            await remove(request, record)
            await self._release(addresses_of(self.scheme.read(record)))
            if self.log.get("endpoints", record.key):
                await self._delete_endpoints(request)

        if not request.dry_run:
            await asyncio.shield(remove_with_dependents())

    async def _publish(self, addresses: list[Address], service: Object) -> None:
        resource = self.catalog.named(IP_ADDRESSES)
        for address in addresses:
            obj = ip_address_for(address, service["namespace"], service["name"], self.clock.timestamp())
            obj["metadata"]["uid"] = str(uuid.uuid4())
            with suppress(Outdated):
                await self.log.write(IP_ADDRESSES, str(address), None, records.builder(resource, obj))

    async def _release(self, addresses: list[Address]) -> None:
        for name in map(str, addresses):
            while record := self.log.get(IP_ADDRESSES, name):
                with suppress(Outdated):
                    await self.log.write(IP_ADDRESSES, name, record, None)
                    break

    async def _delete_endpoints(self, request: Request) -> None:
        with suppress(ApiError):
            await self.client.delete("endpoints", request.namespace, request.name)
