"""Runs the enabled plugins in order, skipping those that have nothing to say about an endpoint."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..catalog.resource import Endpoint
from ..meta.objects import Object
from ..rest.request import Request
from .plugin import CONNECT, CREATE, DELETE, UPDATE, Attributes, Plugin

Step = Callable[[Attributes], Awaitable[None]]


class _Steps(NamedTuple):
    mutating: list[Step]
    validating: list[Step]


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
        known = self._steps.setdefault(endpoint, {})
        if operation not in known:
            plugins = [plugin for plugin in self._plugins if plugin.handles(endpoint, operation)]
            known[operation] = _Steps(
                [plugin.mutate for plugin in plugins if type(plugin).mutate is not Plugin.mutate],
                [plugin.validate for plugin in plugins if type(plugin).validate is not Plugin.validate],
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

    async def _mutate(self, attributes: Attributes) -> None:
        await (self.run_observed or _run)(self._steps_for(attributes).mutating, attributes, True)
        if attributes.run_again and not attributes.second_pass:
            attributes.second_pass = True
            await self._mutate(attributes)

    async def _validate(self, attributes: Attributes) -> None:
        await (self.run_observed or _run)(self._steps_for(attributes).validating, attributes, False)


async def _run(steps: list[Step], attributes: Attributes, _: bool) -> None:
    for step in steps:
        await step(attributes)
