"""The program runtime, in a sandbox where there is one."""

import asyncio
from collections.abc import Sequence

from ..launcher.client import Launcher
from ..network.fabric import Fabric
from ..runtime import PodConfig, Sandbox
from . import bubblewrap
from .catalog import Catalog
from .exposed import ExposedPod
from .isolated import IsolatedPod
from .program import Program


class ProgramRuntime:
    """Call `isolate`, or `expose`, before the first pod."""

    follows_wall_clock = True
    _launcher: Launcher

    def __init__(self, programs: Sequence[Program]) -> None:
        """Raises ArchiveError."""
        self.fabric: Fabric | None = None  # only a sandbox has one
        self._catalog = Catalog(programs)
        self._claims: dict[int, str] = {}

    async def isolate(self) -> None:
        """Raises OSError, with the reason why there is no sandbox."""
        self._bubblewrap = bubblewrap.find()
        launcher = Launcher([self._bubblewrap, *bubblewrap.AROUND_LAUNCHER])
        try:
            self.fabric = Fabric(launcher)
            await bubblewrap.try_out(launcher, self._bubblewrap)
        except BaseException:
            self.fabric = None
            launcher.close()
            raise
        self._launcher = launcher

    def expose(self) -> None:
        self._launcher = Launcher([])

    def matches(self, image: str) -> bool:
        return self._catalog.find(image) is not None

    async def open(self, pod: PodConfig) -> Sandbox:
        if self.fabric:
            return IsolatedPod(pod, self._ready, self._launcher, self.fabric, self._bubblewrap)
        return ExposedPod(pod, self._ready, self._launcher, self._claims)

    async def user_of(self, image: str) -> str:
        program = await self._ready(image)
        return program.user.partition(":")[0] or ("" if program.is_command else "0")

    async def close(self) -> None:
        await self._catalog.close()
        await asyncio.to_thread(self._launcher.close)

    async def _ready(self, image: str) -> Program:
        return await self._catalog.ready(image, self._launcher.scratch)
