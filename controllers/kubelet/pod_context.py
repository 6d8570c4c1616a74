"""What the containers of one pod share: the pod as it is now, its addresses, its sandboxes and its Events."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ...containers.runtime import Runtime, Sandbox
from ...registry.meta.clock import Timer
from ...registry.meta.objects import Object
from ...storage.record import key_of
from ..volumes.attachments import lacks_attachment
from .addresses import address_fields, addresses_of
from .configs import pod_config
from .host import Host, Pace
from .sources import Lack


class Note(NamedTuple):
    """An Event to be."""

    is_warning: bool
    reason: str
    message: str
    field_path: str = ""


class PodContext:
    def __init__(self, host: Host, pod: Object, node: Object, wake: Callable[[], None]) -> None:
        self.host, self.pod, self.node = host, pod, node
        self.wake = wake  # asks for a sync
        self.addresses = addresses_of(pod)
        self.host_addresses: list[str] = []
        self.notes: list[Note] = []
        self.sandboxes: dict[Runtime, Sandbox] = {}

    @property
    def described(self) -> str:
        meta = self.pod["metadata"]
        return f"{meta['name']}_{meta['namespace']}({meta['uid']})"

    @property
    def address_fields(self) -> Object:
        return address_fields("hostIP", self.host_addresses) | address_fields("podIP", self.addresses)

    @property
    def addressed_pod(self) -> Object:
        """With the addresses that its status may not have yet."""
        return self.pod | {"status": self.pod["status"] | self.address_fields}

    def wait_for(self, lack: Lack) -> None:
        if lack.kind:
            self.host.held_back[lack.kind, key_of(self.pod["metadata"]["namespace"], lack.name)].add(self.wake)

    def awaits_attachment(self) -> bool:
        """If so, it is woken when its node changes."""
        if self.host.has_attacher and lacks_attachment(self.host.informer, self.pod, self.node):
            self.host.held_back["Node", self.pod["spec"]["nodeName"]].add(self.wake)
            return True
        return False

    def call_later(self, pace: Pace, seconds: float, callback: Callable[[], object] = lambda: None) -> Timer:
        """A sync follows the callback."""

        def fire() -> None:
            callback()
            self.wake()

        return pace.clock.call_later(seconds, fire)

    async def sandbox_of(self, runtime: Runtime) -> Sandbox:
        """Raises CreateError."""
        if runtime not in self.sandboxes:
            config = pod_config(self.pod, self.addresses, self.host.service_ranges[0])
            self.sandboxes[runtime] = await runtime.open(config)
        return self.sandboxes[runtime]

    async def dial(self, port: int, *, loopback: bool = False) -> socket.socket:
        for sandbox in list(self.sandboxes.values()):
            with suppress(ConnectionRefusedError):
                return await sandbox.dial(port, loopback=loopback)
        raise ConnectionRefusedError(f"nothing listens on port {port}")

    async def close(self) -> None:
        while self.sandboxes:
            await self.sandboxes.popitem()[1].close()
