"""What the kubelet asks of a runtime, after CRI. Everything here is called on the cluster's event loop."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Reader = Callable[[], Awaitable[bytes]]  # gives b"" at the end
Writer = Callable[[bytes], Awaitable[None]]  # returns when there is room for more


class CreateError(Exception):
    """The container could not be made. It waits, with this reason and message, and is tried again."""

    def __init__(self, message: str, reason: str = "CreateContainerError") -> None:
        super().__init__(message)
        self.reason = reason


class StartError(Exception):
    """The command could not be run. A container ends with the reason StartError and code 128; an exec fails."""


class ExecNotServed(Exception):
    """This runtime runs no commands in this container."""


class Dns(NamedTuple):
    """The contents of resolv.conf."""

    servers: Sequence[str] = ()
    searches: Sequence[str] = ()
    options: Sequence[str] = ()


@dataclass(frozen=True)
class PodConfig:
    uid: str
    namespace: str
    name: str
    hostname: str
    addresses: Sequence[str]  # the node's, with `host_network`
    host_network: bool = False
    shares_processes: bool = False
    hosts: Sequence[tuple[str, Sequence[str]]] = ()  # for /etc/hosts: the pod's own names, and its aliases
    dns: Dns = field(default_factory=Dns)
    sysctls: Mapping[str, str] = field(default_factory=dict)


class Mount(NamedTuple):
    """A file or a folder, which exists, and where the container sees it."""

    source: Path
    target: str
    read_only: bool = False


class Files(NamedTuple):
    mounts: Sequence[Mount]  # the volumes, and the file for the termination message
    root: Callable[[], Path]  # makes a folder with each mount at its path, for what runs without a sandbox
    kubeconfig: Callable[[], Path]  # writes one for the pod's service account


@dataclass(frozen=True)
class Security:
    user: int | None = None  # the image's, if not given
    group: int | None = None
    supplemental_groups: Sequence[int] = ()  # with fsGroup
    read_only_root: bool = False


@dataclass(frozen=True)
class ContainerConfig:
    name: str
    image: str
    command: Sequence[str]  # as in the pod, with $(VAR) expanded
    args: Sequence[str]
    env: Mapping[str, str]
    files: Callable[[], Awaitable[Files]]  # puts the volumes on disk, once for each run. Raises `CreateError`
    working_dir: str = ""
    security: Security = field(default_factory=Security)
    ports: Sequence[int] = ()  # the TCP ports that it declares
    pod: Mapping[str, Any] = field(default_factory=dict)  # shared, so it must not be changed


class Stdio(NamedTuple):
    """With a terminal, all output goes to `stdout`."""

    stdout: Writer
    stderr: Writer
    stdin: Reader | None = None
    tty: bool = False


class Process(Protocol):
    @property
    def exited(self) -> asyncio.Future[int]:
        """The exit code, once all output has been written. After a signal it is 128 and the signal's number."""

    def terminate(self) -> None:
        """Ask it to stop. The kubelet times the grace period."""

    def kill(self) -> None:
        """End it now."""

    def resize(self, width: int, height: int) -> None:
        """Tell its terminal, if it has one."""


# Runs a command in a container, in its runtime's place. Raises `ExecNotServed` or `StartError`.
ExecHandler = Callable[[ContainerConfig, Sequence[str], Stdio], Awaitable[Process]]


class RunningContainer(Process, Protocol):
    async def exec(self, argv: Sequence[str], stdio: Stdio) -> Process:
        """Raises `ExecNotServed` or `StartError`."""


class Sandbox(Protocol):
    """What a pod's containers of one runtime share. It outlasts their restarts."""

    async def start(self, config: ContainerConfig, stdio: Stdio) -> RunningContainer:
        """Raises `CreateError` or `StartError`."""

    async def dial(self, port: int, *, loopback: bool = False) -> socket.socket:
        """A connected, non-blocking socket. Raises `ConnectionRefusedError` if nothing listens on the TCP port.

        It goes to the pod's address or, with `loopback`, to 127.0.0.1 inside the pod.
        """

    async def close(self) -> None:
        """Kill what still runs, and free everything."""


class Runtime(Protocol):
    follows_wall_clock: bool  # for its containers' probes, back-off and grace periods

    async def open(self, pod: PodConfig) -> Sandbox:
        """Raises `CreateError`."""

    async def user_of(self, image: str) -> str:
        """The name or number that the image runs as, for runAsNonRoot; "" if it is not known. Raises `CreateError`."""


class ImageRuntime(Runtime, Protocol):
    """A runtime that knows which images are its own."""

    def matches(self, image: str) -> bool: ...
