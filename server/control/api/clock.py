"""The cluster's time."""

from .base import Controls

MAX_ADVANCE_SECONDS = 100 * 365 * 86400


class ClockControls(Controls):
    async def now(self) -> float:
        return self._registry.clock.now()

    async def settle(self, timeout: float = 60) -> None:
        """Return once no controller has work that is due, or raise a TimeoutError that names the busy ones."""
        await self._controllers.settle(timeout)

    async def advance(self, seconds: float) -> None:
        if not 0 <= seconds <= MAX_ADVANCE_SECONDS - self._registry.clock.offset:
            raise ValueError("the clock moves only forward, and by 100 years at most")
        await self._controllers.advance(seconds)
