"""A function as a runtime, and as what serves execs."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ..runtime import ContainerConfig, CreateError, PodConfig, StartError, Stdio
from .container import Container
from .host import MAX_RUNNING, FunctionHost
from .run import Run

Function = Callable[[Container], int | Awaitable[Any] | None]

_SECONDS_TO_LISTEN = 5
_TOO_MANY = f"kubesim runs at most {MAX_RUNNING} functions at once"


class FunctionRuntime:
    follows_wall_clock = False

    def __init__(self, host: FunctionHost, function: Function) -> None:
        self.host = host
        self._function = function

    async def open(self, pod: PodConfig) -> "FunctionSandbox":
        return FunctionSandbox(self, pod)

    async def user_of(self, image: str) -> str:
        return ""

    async def exec(self, config: ContainerConfig, argv: Sequence[str], stdio: Stdio) -> Run:
        return self.call(config, argv, stdio)

    def call(self, config: ContainerConfig, argv: Sequence[str], stdio: Stdio, pod: PodConfig | None = None) -> Run:
        """As the container itself if the pod is given, and otherwise as an exec."""
        if len(self.host.running) >= MAX_RUNNING:
            raise (CreateError if pod else StartError)(_TOO_MANY)
        meta, name = config.pod["metadata"], getattr(self._function, "__name__", "the function")
        run = Run(self.host, f"{name} in container {config.name} of pod {meta['namespace']}/{meta['name']}", stdio, pod)
        run.start(partial(self._function, Container(run, config, argv)))
        return run


class FunctionSandbox:
    def __init__(self, runtime: FunctionRuntime, pod: PodConfig) -> None:
        self._runtime, self._pod = runtime, pod
        self._runs: dict[str, Run] = {}

    async def start(self, config: ContainerConfig, stdio: Stdio) -> Run:
        await config.files()  # what cannot be mounted keeps the container from starting
        run = self._runtime.call(config, [*config.command, *config.args], stdio, self._pod)
        self._runs[config.name] = run
        return run

    async def dial(self, port: int, *, loopback: bool = False) -> socket.socket:
        """A function that is still at work may be about to listen, and the first probe comes right after its start."""
        with suppress(ConnectionRefusedError):
            return await self._runtime.host.ports.dial(self._pod, port)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_LISTEN):
                for run in list(self._runs.values()):
                    await run.activity.until_rest()
        return await self._runtime.host.ports.dial(self._pod, port)

    async def close(self) -> None:
        for run in self._runs.values():
            run.kill()
