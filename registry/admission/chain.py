"""Runs the enabled plugins in order, skipping those that have nothing to say about an endpoint."""

from collections.abc import Awaitable, Callable, Collection
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..catalog.resource import Endpoint
from ..meta.objects import Object
from ..rest.request import Request
from .plugin import CONNECT, CREATE, DELETE, UPDATE, Attributes, Plugin

Step = Callable[[Attributes], Awaitable[None]]


class _Steps(NamedTuple):
    """Each with what its plugin needs."""

    mutating: list[tuple[Step, Collection[object]]]
    validating: list[tuple[Step, Collection[object]]]


class Chain:
    def __init__(self, names: list[str], plugin_named: Callable[[str], Plugin]) -> None:
        self._names = names
        self._plugin_named = plugin_named
        self._steps: WeakKeyDictionary[Endpoint, dict[str, _Steps]] = WeakKeyDictionary()
        # While a trace is recorded, this runs the steps. It is told whether they are the mutating ones.
        self.run_observed: Callable[[list[Step], Attributes, bool], Awaitable[None]] | None = None

    @cached_property
    def _plugins(self) -> list[Plugin]:
        return [self._plugin_named(name) for name in self._names]

    def _steps_for(self, attributes: Attributes) -> _Steps:
        endpoint, operation = attributes.request.endpoint, attributes.operation
        known = self._steps.get(endpoint) or self._steps.setdefault(endpoint, {})
        if operation not in known:
            plugins = [plugin for plugin in self._plugins if plugin.handles(endpoint, operation)]
            known[operation] = _Steps(
                [(plugin.mutate, plugin.needs) for plugin in plugins if type(plugin).mutate is not Plugin.mutate],
                [(plugin.validate, plugin.needs) for plugin in plugins if type(plugin).validate is not Plugin.validate],
            )
        return known[operation]

    async def mutate(self, request: Request, obj: Object, old: Object | None) -> Object:
        attributes = Attributes(request, CREATE if old is None else UPDATE, obj, old)
        await self._mutate(attributes)
        return attributes.obj or obj

    async def validate(self, request: Request, obj: Object, old: Object | None) -> None:
        await self._validate(Attributes(request, CREATE if old is None else UPDATE, obj, old))

    async def admit_delete(self, request: Request, old: Object) -> None:
        await self._both(Attributes(request, DELETE, None, old))

    async def admit_connect(self, request: Request, options: Object) -> None:
        await self._both(Attributes(request, CONNECT, options, None))

    async def _both(self, attributes: Attributes) -> None:
        await self._mutate(attributes)
        await self._validate(attributes)

    def _validate(self, attributes: Attributes) -> Awaitable[None]:
        return self._run(self._steps_for(attributes).validating, attributes, False)

    async def _mutate(self, attributes: Attributes) -> None:
        await self._run(self._steps_for(attributes).mutating, attributes, True)
        if attributes.run_again and not attributes.second_pass:
            attributes.second_pass = True
            await self._mutate(attributes)

    async def _run(self, steps: list[tuple[Step, Collection[object]]], attributes: Attributes, mutating: bool) -> None:
        if self.run_observed:
            await self.run_observed([step for step, needs in steps if needs], attributes, mutating)
            return
        for step, needs in steps:
            if needs:
                await step(attributes)
