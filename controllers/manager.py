"""Starts the chosen controllers, and tells when they are at rest."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..registry import bootstrap
from ..registry.registry import Registry
from ..storage.log import ALL_RESOURCES
from ..storage.record import Change, Record
from .nodes.machines import add_nodes
from .runtime.plane import Plane
from .table import TABLE, Entry, choose

if TYPE_CHECKING:
    from .runtime.controller import Controller

__all__ = ["Manager", "NotSettled", "choose"]

_TIMEOUT = 60.0


class NotSettled(TimeoutError):
    """The controllers did not come to rest. The text says which are still busy, and with what."""


class Manager:
    def __init__(self, registry: Registry, names: frozenset[str], nodes: int | None, authority_pem: str) -> None:
        self._registry = registry
        self._plane = Plane(registry, names, authority_pem)
        self._nodes = int("kubelet" in names) if nodes is None else nodes
        self._running: list[Controller[Any]] = []
        self._advancing = asyncio.Lock()

    async def start(self) -> None:
        """Returns once the nodes, and what every namespace has, exist."""
        registry, entries = self._registry, [entry for entry in TABLE if entry.name in self._plane.names]
        if registry.fresh:
            seeds = [obj for entry in entries if entry.seed for obj in _load(entry.seed)(self._plane)]
            await bootstrap.plant(registry, seeds, "kube-controller-manager")
        await add_nodes(registry, self._nodes)
        for entry in entries:
            if entry.serve:
                _load(entry.serve)(self._plane)
            if not registry.fresh and self._has_trigger(entry):
                await self._run(entry)
            else:
                self._await_trigger(entry)

    def _has_trigger(self, entry: Entry) -> bool:
        log = self._registry.log
        resources = log.resources() if ALL_RESOURCES in entry.triggers else entry.triggers
        return any(_is_marked(record, entry) for resource in resources for record in log.records(resource))

    def _await_trigger(self, entry: Entry) -> None:
        def changed(change: Change) -> None:
            if stops and (_is_marked(change.after, entry) or _is_marked(change.before, entry)):
                while stops:
                    stops.pop()()
                self._registry.spawn(self._run(entry))

        stops = [self._registry.log.listen(resource, changed) for resource in entry.triggers]

    async def _run(self, entry: Entry) -> None:
        self._running.append(_load(entry.code)(self._plane, entry.name))

    async def settle(self, timeout: float = _TIMEOUT) -> None:
        """Also waits for `registry.tasks` and the log. Raises NotSettled.

        What was refused is tried once more without its back-off, since the caller may have just removed the cause.
        """
        await self._come_to_rest(timeout)
        for controller in self._running:
            controller.retry_failed()
        await self._come_to_rest(timeout)

    async def advance(self, seconds: float) -> None:
        """Settle, then fire each timer in order and settle after each."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"the clock only moves forward, by a finite time, and not by {seconds} seconds")
        clock = self._registry.clock
        async with self._advancing:
            await self.settle()
            end = clock.now() + seconds
            while (due := clock.next_due()) is not None and due <= end:
                clock.move_to(due)
                await self._come_to_rest(_TIMEOUT)
            clock.move_to(end)

    async def _come_to_rest(self, timeout: float) -> None:
        plane, registry, effort = self._plane, self._registry, self._plane.effort
        effort.watchers += 1
        try:
            async with asyncio.timeout(timeout):
                registry.clock.fire_due()
                while plane.workers or plane.pauses or registry.tasks or registry.log.busy:
                    if effort.runaway and plane.workers:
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
            if not plane.workers:
                effort.rest()
        busiest = [f"{name} on {key} ({count} times)" for (name, key), count in effort.spent.most_common(3)]
        raise NotSettled(f"{why}: {', '.join(busiest)}" if busiest else why)

    async def _next_progress(self) -> None:
        if self._plane.workers or self._plane.pauses:
            self._plane.progress.clear()
            await self._plane.progress.wait()
        elif self._registry.tasks:
            await asyncio.wait(self._registry.tasks, return_when=asyncio.FIRST_COMPLETED)
        else:
            await self._registry.log.flush()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No controller writes inside it. Syncs that have begun are finished first."""
        plane = self._plane
        plane.pauses += 1
        try:
            while plane.workers:
                await self._next_progress()
            yield
        finally:
            plane.pauses -= 1
            plane.progress.set()
            for controller in () if plane.pauses else self._running:
                controller.resume()

    async def stop(self) -> None:
        self._plane.pauses += 1
        await self._plane.cancel()


def _load(code: str) -> Any:
    module, _, name = code.partition(":")
    return getattr(import_module(f".{module}", __package__), name)


def _is_marked(record: Record | None, entry: Entry) -> bool:
    return record is not None and (not entry.marks or any(mark in record.data for mark in entry.marks))
