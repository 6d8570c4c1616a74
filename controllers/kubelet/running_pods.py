"""The pods that have a worker, and the way into them for the API server and for other pods' probes."""

import socket
from collections.abc import Sequence
from contextlib import suppress

from ...containers.runtime import Process, Stdio
from ...registry.egress.kubelet_client import NotRunning
from ...registry.gocompat.text import quote
from ...registry.meta.objects import Object
from ...registry.rest.records import key_for
from .attach import Attachment
from .pod_worker import PodWorker
from .run import Run


class RunningPods:
    def __init__(self) -> None:
        self.workers: dict[str, PodWorker] = {}  # by the pod's key

    async def exec(self, pod: Object, container: str, argv: Sequence[str], stdio: Stdio) -> Process:
        return await self._run(pod, container).exec(argv, stdio)

    async def attach(self, pod: Object, container: str, stdio: Stdio) -> Attachment:
        run = self._run(pod, container)
        return run.console.attach(run.process, stdio)

    async def dial(self, pod: Object, port: int, *, loopback: bool = False) -> socket.socket:
        return await self._worker(pod).context.dial(port, loopback=loopback)

    async def dial_address(self, address: str, port: int) -> socket.socket:
        """The pods on a node's network share its address."""
        for worker in [worker for worker in self.workers.values() if address in worker.context.addresses]:
            with suppress(ConnectionRefusedError):
                return await worker.context.dial(port)
        raise ConnectionRefusedError(f"no pod listens on {address}, port {port}")

    def runs_code(self, pod: Object) -> bool:
        worker = self.workers.get(key_for(pod))
        return bool(worker and worker.context.sandboxes)

    def crash(self, pod: Object) -> None:
        with suppress(NotRunning):
            for container in self._worker(pod).by_name.values():
                if container.supervisor and not container.is_scripted:
                    container.supervisor.run.close()

    async def close(self) -> None:
        while self.workers:
            await self.workers.popitem()[1].close()

    def _worker(self, pod: Object) -> PodWorker:
        worker = self.workers.get(key_for(pod))
        if worker is None or worker.uid != pod["metadata"]["uid"]:
            raise NotRunning("pod does not exist")
        return worker

    def _run(self, pod: Object, name: str) -> Run:
        container = self._worker(pod).by_name.get(name)
        if container is None or container.supervisor is None or container.has_exited:
            raise NotRunning(f"container not found ({quote(name)})")
        return container.supervisor.run
