"""The generic store, with a definition's columns and pruning."""

from functools import cached_property
from typing import cast

from ...storage.record import Record
from ..meta.objects import Object
from ..rest.handler import Scope
from ..rest.printers import Printer
from ..rest.request import Reply, Request
from ..rest.store import Store
from ..rest.strategy import Strategy
from .codec import CustomCodec
from .scheme import CustomScheme


class CustomStore(Store):
    def __init__(self, scope: Scope, strategy: Strategy, printer_columns: list[Object] | None) -> None:
        super().__init__(scope, strategy)
        self._printer_columns = printer_columns

    @cached_property
    def printer(self) -> Printer:
        from .columns import PrinterColumns

        return PrinterColumns(self._printer_columns)

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        """What an apply, a scale or a webhook has added is pruned here. A conversion prunes by itself."""
        if obj["apiVersion"] == self.scheme.storage_version:
            cast(CustomCodec, self.endpoint.codec).prune(obj)
        scheme = cast(CustomScheme, self.scheme)
        gains_status = record is None and scheme.defaults_status and "status" not in obj
        reply = await super().commit(request, obj, record, old)
        if gains_status and reply.record:
            scheme.note_unwritten_status(reply.record)
        await _run_sequels(request)
        return reply

    def holds_already(self, record: Record, data: bytes) -> bool:
        return super().holds_already(record, data) and not cast(CustomScheme, self.scheme).has_unwritten_status(record)

    async def remove(self, request: Request, record: Record) -> None:
        await super().remove(request, record)
        await _run_sequels(request)


async def _run_sequels(request: Request) -> None:
    for sequel in request.sequels:
        await sequel()
