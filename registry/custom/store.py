"""The generic store, with a definition's columns and pruning."""

from functools import cached_property
from typing import cast

from ...storage.record import Record
from ..meta.objects import Object
from ..request import Reply, Request
from ..store import Store
from ..table import Printer
from .codec import CustomCodec
from .resource import CustomResource


class CustomStore(Store):
    @cached_property
    def printer(self) -> Printer:
        from .columns import PrinterColumns

        return PrinterColumns(cast(CustomResource, self.resource).declared.get("additionalPrinterColumns"))

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        """What an apply, a scale or a webhook has added is pruned here. A conversion prunes by itself."""
        if obj["apiVersion"] == self.scheme.storage_version:
            cast(CustomCodec, self.endpoint.codec).prune(obj)
        return await super().commit(request, obj, record, old)
