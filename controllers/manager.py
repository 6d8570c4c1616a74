"""Starts the chosen controllers, and tells when they are at rest."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..registry.assembly import Registry
from ..registry.bootstrap.placeholder import AUTHORITY
from ..storage.log import ALL_RESOURCES
from ..storage.record import Change, Record
from .assembly import ControllerParts, WriteKubeconfig
from .descriptors import DESCRIPTORS, Descriptor, choose
from .nodes.machines import add_nodes, announce_nodes, hold_leases
from .runtime.context import ControllerContext

if TYPE_CHECKING:
    from .runtime.controller import Controller

__all__ = ["Manager", "NotSettled", "choose"]

_TIMEOUT = 60.0


class NotSettled(TimeoutError):
    """The controllers did not come to rest. The text says which are still busy, and with what."""


class Manager:
    def __init__(
        self,
        registry: Registry,
        names: frozenset[str],
        nodes: int | None,
        authority_pem: str,
        write_kubeconfig: WriteKubeconfig,
    ) -> None:
        self._registry = registry
        self.parts = ControllerParts(registry, names, authority_pem, write_kubeconfig)
        self._context = ControllerContext(registry.log, registry.clock, registry.catalog, registry.informer)
        self._nodes = int("kubelet" in names) if nodes is None else nodes
        self._running: list[Controller[Any]] = []
        self._advancing = asyncio.Lock()

    async def start(self) -> None:
        """Returns once the nodes, and what every namespace has, exist."""
        registry = self._registry
        chosen = [descriptor for descriptor in DESCRIPTORS if descriptor.name in self.parts.enabled]
        if registry.fresh:
            await self._plant(tuple(descriptor.seed for descriptor in chosen if descriptor.seed))
        await add_nodes(registry, self._nodes)
        if "kubelet" in self.parts.enabled:
            hold_leases(registry, self.parts.cleanup)
        if "nodelifecycle" in self.parts.enabled:
            announce_nodes(registry)
        for descriptor in chosen:
            if descriptor.serve:
                self.parts.build(_load(descriptor.serve))
            if descriptor.profile not in ("", registry.settings.profile):
                continue
            if not registry.fresh and self._has_trigger(descriptor):
                await self._run(descriptor)
            else:
                self._await_trigger(descriptor)

    async def _plant(self, seeds: tuple[str, ...]) -> None:
        templates = (obj for seed in seeds for obj in self.parts.build(_load(seed)))
        await self._registry.plant(templates, "kube-controller-manager", seeds, {AUTHORITY: self.parts.authority_pem})

    def _has_trigger(self, descriptor: Descriptor) -> bool:
        log = self._registry.log
        resources = log.resources() if ALL_RESOURCES in descriptor.triggers else descriptor.triggers
        return any(_is_marked(record, descriptor) for resource in resources for record in log.records(resource))

    def _await_trigger(self, descriptor: Descriptor) -> None:
        began = self._registry.log.revision

        def changed(change: Change) -> None:
            unseen = change.before and change.before.revision <= began
            if stops and (_is_marked(change.after, descriptor) or (unseen and _is_marked(change.before, descriptor))):
                while stops:
                    stops.pop()()
                self._registry.spawn(self._run(descriptor))

        stops = [self._registry.log.listen(resource, changed) for resource in descriptor.triggers]

    async def _run(self, descriptor: Descriptor) -> None:
        self._running.append(self.parts.build(_load(descriptor.code), self._context, descriptor.name))

    async def settle(self, timeout: float = _TIMEOUT) -> None:
        """Also waits for `registry.tasks` and the log. Raises NotSettled.

        What was refused is tried once more without its back-off, since the caller may have just removed the cause.
        """
        await self._come_to_rest(timeout)
        for controller in self._running:
            controller.hasten()
        await self._come_to_rest(timeout)

    async def advance(self, seconds: float) -> None:
        """Settle, then fire each timer in order and settle after each."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"the clock only moves forward, by a finite time, and not by {seconds} seconds")
        clock = self._registry.clock
        async with self._advancing:
            await self.settle()
            end = self._context.advancing_to = clock.now() + seconds
            try:
                while (due := clock.next_due()) is not None and due <= end:
                    clock.move_to(due)
                    await self._come_to_rest(_TIMEOUT)
            finally:
                self._context.advancing_to = 0
            clock.move_to(end)

    async def _come_to_rest(self, timeout: float) -> None:
        context, registry, effort = self._context, self._registry, self._context.effort
        effort.watchers += 1
        try:
            async with asyncio.timeout(timeout):
                registry.clock.fire_due()
                while context.workers or context.pauses or registry.tasks.running or registry.log.busy:
                    if effort.runaway and context.workers:
                        break
                    await self._next_progress()
                    registry.clock.fire_due()
                else:
                    return
            why = "the controllers keep undoing or redoing their work"
        except TimeoutError:
            why = f"the controllers are still busy after {timeout:g} s"
        finally:
            effort.watchers -= 1
            if not context.workers:
                effort.rest()
        busiest = [f"{name} on {key} ({count} times)" for (name, key), count in effort.spent.most_common(3)]
        raise NotSettled(f"{why}: {', '.join(busiest)}" if busiest else why)

    async def _next_progress(self) -> None:
        if self._context.workers or self._context.pauses:
            self._context.progress.clear()
            await self._context.progress.wait()
        elif self._registry.tasks.running:
            await asyncio.wait(self._registry.tasks.running, return_when=asyncio.FIRST_COMPLETED)
        else:
            await self._registry.log.flush()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No controller writes inside it. Syncs that have begun end first, the long ones after their current batch."""
        context = self._context
        context.pauses += 1
        try:
            while context.workers:
                await self._next_progress()
            yield
        finally:
            context.pauses -= 1
            context.progress.set()
            for controller in () if context.pauses else self._running:
                controller.resume()

    async def stop(self) -> None:
        self._context.pauses += 1
        await self._context.cancel()
        await self.parts.cleanup.aclose()


def _load(code: str) -> Any:
    module, _, name = code.partition(":")
    return getattr(import_module(f".{module}", __package__), name)


def _is_marked(record: Record | None, descriptor: Descriptor) -> bool:
    if record is None:
        return False
    # Every pod's revisions are searched for several marks, and in JSON that takes half as long from the end.
    return not descriptor.marks or max(map(record.data.rfind, descriptor.marks)) >= 0
