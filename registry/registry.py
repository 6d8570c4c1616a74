"""One cluster's API: its log, its resources, its admission chain and its clock."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from ..storage.log import Log
from . import bootstrap
from .admission.chain import Chain
from .authorization.authorizer import authorize
from .bootstrap.network import service_ranges
from .builtin import served_builtins
from .catalog import Catalog
from .client import Client
from .custom.serving import serve_custom_resources
from .event_expiry import EventExpiry
from .meta.clock import Clock
from .mirror import Mirror
from .mutation.resources import serve_mutators
from .request import API_SERVER, Access
from .settings import Settings

T = TypeVar("T")
_logger = logging.getLogger("kubesim")


class Registry:
    fresh: bool  # it started empty, and not from a data file or a snapshot

    def __init__(self, settings: Settings, log: Log) -> None:
        self.settings = settings
        self.log = log
        self.service_ranges = service_ranges(settings.service_cluster_ip_range)
        self.clock = Clock()
        self.catalog = Catalog()
        self.catalog.add(served_builtins(self), fixed=True)
        self.admission = Chain(self)
        self.client = Client(self, API_SERVER, "kube-apiserver")
        self.tasks: set[asyncio.Task[Any]] = set()
        self.on_close: list[Callable[[], Awaitable[None]]] = []
        self._mirrors: dict[str, Mirror] = {}
        self._parts: dict[Callable[..., Any], Any] = {}

    async def start(self) -> None:
        self.fresh = not self.log.resources()
        if self.fresh:
            await bootstrap.seed(self)
        self.part(EventExpiry)
        serve_mutators(self)
        serve_custom_resources(self)

    async def close(self) -> None:
        self.clock.stop()
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)
        for close in self.on_close:
            await close()

    def authorize(self, access: Access) -> None:
        """Raises Forbidden unless the user may."""
        authorize(self, access)

    def mirror(self, resource: str) -> Mirror:
        """By the resource's name in the log, such as "pods" or "deployments.apps"."""
        if resource not in self._mirrors:
            self._mirrors[resource] = Mirror(self.log, resource)
        return self._mirrors[resource]

    def part(self, make: Callable[["Registry"], T]) -> T:
        """This cluster's one instance of a class, such as an allocator, made when first asked for."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run work that the server itself owes, and that comes to an end. Settling waits for it."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and task.exception():
            _logger.error("background work failed", exc_info=task.exception())
