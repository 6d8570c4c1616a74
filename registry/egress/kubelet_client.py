"""How the API server reaches into a pod. The kubelet lies above the registry, so it is known by this protocol."""

import asyncio
import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ..meta.objects import Object

if TYPE_CHECKING:
    from ...containers.runtime import Process, Stdio


class NotRunning(Exception):
    """The pod, or the container, does not run on any node. The text is the kubelet's."""


class Attachment(Protocol):
    @property
    def exited(self) -> asyncio.Future[int]:
        """Done when the container has ended and all its output has been written. It is never cancelled."""

    def resize(self, width: int, height: int) -> None: ...

    def detach(self) -> None:
        """The client has gone: write nothing more to it, and stop reading from it."""


class Kubelet(Protocol):
    """Each method raises `NotRunning`. The container's name is one of the pod's."""

    async def exec(self, pod: Object, container: str, argv: Sequence[str], stdio: "Stdio") -> "Process":
        """Raises `ExecNotServed` or `StartError`."""

    async def attach(self, pod: Object, container: str, stdio: "Stdio") -> Attachment: ...

    async def dial(self, pod: Object, port: int, *, loopback: bool = False) -> socket.socket:
        """A connected, non-blocking socket, or `ConnectionRefusedError`. With `loopback`, as from inside the pod."""

    def runs_code(self, pod: Object) -> bool:
        """Whether one of its containers is a function or a program. This one raises nothing."""

    def crash(self, pod: Object) -> None:
        """Kill its functions and programs, which are restarted as its policy says. Nor does this one raise."""


class KubeletClient:
    """The kubelet puts itself here when it starts."""

    def __init__(self) -> None:
        self.connected: Kubelet | None = None

    @property
    def kubelet(self) -> Kubelet:
        if self.connected is None:
            raise NotRunning("no kubelet runs in this cluster")
        return self.connected
