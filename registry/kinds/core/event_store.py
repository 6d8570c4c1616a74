"""Has the simulated nodes announced, before a client reads the Events about nodes."""

from collections.abc import Awaitable, Callable, Sequence

from ...rest.handler import Scope
from ...rest.listing import ListOptions, Page
from ...rest.request import Request
from ...rest.store import Store
from ...rest.strategy import Strategy
from ...rest.watch import Watch

_ABOUT_NODES = {("involvedObject.kind", "Node"), ("regarding.kind", "Node"), ("reason", "RegisteredNode")}


class EventStore(Store):
    def __init__(
        self, scope: Scope, strategy: Strategy, *, node_announcers: Sequence[Callable[[], Awaitable[None]]]
    ) -> None:
        super().__init__(scope, strategy)
        self._announcers = node_announcers

    async def list(self, request: Request, options: ListOptions) -> Page:
        await self._announce(options)
        return await super().list(request, options)

    async def watch(self, request: Request, options: ListOptions) -> Watch:
        await self._announce(options)
        return await super().watch(request, options)

    async def _announce(self, options: ListOptions) -> None:
        for announce in self._announcers if options.fields.exact().items() & _ABOUT_NODES else ():
            await announce()
