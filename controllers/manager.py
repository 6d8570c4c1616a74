"""Starts the chosen controllers, and tells when they are at rest."""

import asyncio

from ..registry.registry import Registry
from ..registry.settings import SettingError


class NotSettled(TimeoutError):
    """The controllers did not come to rest. The text says which are still busy, and with what."""


def choose(selection: str) -> frozenset[str]:
    """The names that `all`, `none`, `a,b` or `all,-a` stands for. Raises SettingError. It must import no controller."""
    return frozenset()


class Manager:
    def __init__(self, registry: Registry, names: frozenset[str], nodes: int | None, authority_pem: str) -> None:
        self._registry = registry

    async def start(self) -> None:
        """Returns once the nodes, and what every namespace has, exist."""

    async def settle(self, timeout: float = 60) -> None:
        """Also waits for `registry.tasks` and the log. Raises NotSettled."""
        while self._registry.tasks or self._registry.log.busy:
            await asyncio.gather(*self._registry.tasks, self._registry.log.flush(), return_exceptions=True)

    async def advance(self, seconds: float) -> None:
        """Settle, then fire each timer in order and settle after each."""
        self._registry.clock.move_to(self._registry.clock.now() + seconds)

    async def stop(self) -> None:
        pass
