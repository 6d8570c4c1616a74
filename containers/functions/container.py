"""What a function is given."""

import asyncio
import copy
import io
import math
import posixpath
import socket
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NoReturn, cast

from ..runtime import ContainerConfig, Files
from .run import Run
from .streams import Input, Output


class Container:
    """A container as the function that stands for it, or for an exec in it, sees it."""

    def __init__(self, run: Run, config: ContainerConfig, argv: Sequence[str]) -> None:
        self._run, self._bridge, self._config = run, run.bridge, config
        self.name = config.name
        self.argv = list(argv)
        self.stdin: BinaryIO = io.BufferedReader(Input(run.bridge, run.stdio.stdin))
        self.stdout = cast(BinaryIO, Output(run.bridge, run.stdio.stdout))
        self.stderr = cast(BinaryIO, Output(run.bridge, run.stdio.stdout if run.stdio.tty else run.stdio.stderr))
        self.tty = run.stdio.tty
        spec = config.pod["spec"]
        hostname = spec.get("hostnameOverride") or spec.get("hostname") or config.pod["metadata"]["name"]
        self.env = {"HOSTNAME": hostname, **config.env}

    @cached_property
    def pod(self) -> dict[str, Any]:
        """A copy of the pod, as it was when the container started."""
        return copy.deepcopy(dict(self._config.pod))

    @property
    def terminal_size(self) -> tuple[int, int] | None:
        """Its width and height, once a client has told them."""
        return self._run.terminal_size

    def path(self, path: str | PurePosixPath) -> Path:
        """The local path for one in the container."""
        full = posixpath.join("/", self._config.working_dir, path)
        wanted = PurePosixPath("/", posixpath.normpath(full).lstrip("/"))
        root = self._root  # making it also links the volumes that lie in others
        for mount in reversed(self._files.mounts):
            if wanted.is_relative_to(mount.target):
                return mount.source / wanted.relative_to(mount.target)
        return root / wanted.relative_to("/")

    @cached_property
    def kubeconfig(self) -> Path:
        """For the pod's service account, in its namespace."""
        return self._bridge.call(partial(_awaitable, self._files.kubeconfig))

    def log(self, text: object) -> None:
        """Write a line to `stdout`."""
        self.stdout.write(str(text).removesuffix("\n").encode(errors="replace") + b"\n")

    def sleep(self, seconds: float) -> None:
        """On the cluster's clock. Raises Terminated when the container is told to stop."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"cannot sleep for {seconds} seconds")
        self._bridge.rest(partial(self._run.sleep, seconds))

    def wait(self) -> NoReturn:
        """Until the container is told to stop, and then raise Terminated."""
        while True:
            self._bridge.rest(asyncio.Event().wait)

    def listen(self, port: int) -> socket.socket:
        """A listening socket, at which arrives whatever kubesim sends to this TCP port of the pod."""
        if not isinstance(port, int) or not 0 < port < 2**16:
            raise ValueError(f"a port is a number from 1 to 65535, not {port!r}")
        return self._bridge.call(partial(self._run.listen, port))

    @cached_property
    def _files(self) -> Files:
        return self._bridge.call(self._config.files)

    @cached_property
    def _root(self) -> Path:
        return self._bridge.call(partial(_awaitable, self._files.root))

    def __repr__(self) -> str:
        return f"<kubesim.Container: {self._run.title}>"


async def _awaitable(make: Callable[[], Path]) -> Path:
    return make()
