"""The generic store, with the one step that custom resources add to it."""

from typing import cast

from ...storage.record import Record
from ..meta.objects import Object
from ..request import Reply, Request
from ..store import Store
from .codec import CustomCodec


class CustomStore(Store):
    async def commit(
        self,
        request: Request,
        obj: Object,
        record: Record | None,
        old: Object | None = None,
        may_drop_owners: bool = True,
    ) -> Reply:
        """What an apply, a scale or a webhook has added is pruned here. A conversion prunes by itself."""
        if obj["apiVersion"] == self.scheme.storage_version:
            cast(CustomCodec, self.endpoint.codec).prune(obj)
        return await super().commit(request, obj, record, old, may_drop_owners)
