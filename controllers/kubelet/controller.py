"""One kubelet for every node that is Ready. Each pod that has not finished has a worker, which a sync moves on."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import cache, partial
from typing import TYPE_CHECKING

from ...registry.egress.kubelet_client import KubeletClient
from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished, is_ready
from ...registry.kinds.core.container_logs import PodLogs
from ...registry.meta.addresses import Network
from ...registry.meta.clock import Clock
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, annotations_of, labels_of
from ...registry.meta.tasks import Spawn, Tasks
from ...registry.meta.users import User
from ...registry.rest.records import key_for
from ..nodes.machines import KUBELET
from ..nodes.placement import is_node_ready
from ..outcomes import Outcomes
from ..pods import by_node, is_held
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .addresses import Addresses, node_addresses
from .admission import Admission, Rejection
from .host import Host, Pace
from .needs import SOURCES
from .pod_context import Note, PodContext
from .pod_worker import PodWorker, reports_of
from .rejections import RejectionPace
from .resize import complete_resize, grant_resize
from .running_pods import RunningPods
from .status import pod_status

if TYPE_CHECKING:
    from .volumes.manager import Volumes


class Kubelet(Controller[str]):
    component = manager = "kubelet"
    concurrency = 32

    def __init__(
        self,
        context: ControllerContext,
        name: str,
        *,
        outcomes: Outcomes,
        pod_logs: PodLogs,
        load_volumes: Callable[[], "Volumes"],
        service_ranges: list[Network],
        spawn: Spawn,
        kubelet_client: KubeletClient,
        cleanup: AsyncExitStack,
        enabled: frozenset[str],
    ) -> None:
        running = kubelet_client.connected = RunningPods()
        wall_clock, wall_tasks = Clock(), Tasks()
        cleanup.push_async_callback(wall_tasks.cancel)
        cleanup.callback(wall_clock.stop)
        cleanup.push_async_callback(running.close)

        @cache
        def volumes() -> "Volumes":
            loaded = load_volumes()
            cleanup.push_async_callback(running.close)  # containers end before their files are removed
            return loaded

        paces = Pace(context.clock, spawn), Pace(wall_clock, wall_tasks.spawn)
        self._host = Host(
            context.informer,
            outcomes,
            pod_logs,
            volumes,
            service_ranges,
            *paces,
            running.dial_address,
            features=context.catalog.features,
            has_attacher="attachdetach" in enabled,
        )
        self._pod_workers = running.workers
        super().__init__(context, name)

    def user(self) -> User:
        return KUBELET

    def watch(self) -> None:
        self._outdated: set[PodWorker] = set()
        self._admission, self._rejections = Admission(self.features), RejectionPace()
        self._host.outcomes.listeners.append(self._review_all)
        self._addresses = Addresses([network.version for network in self._host.service_ranges])
        self.observe("pods", self._addresses.pod_changed)
        self._pods = self.observe("pods", self._pod_changed)
        self._nodes = self.observe("nodes", self._node_changed)
        for kind, resource in SOURCES.items():
            self.observe(resource, partial(self._source_changed, kind))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        is_same = old and new and old["metadata"]["uid"] == new["metadata"]["uid"]
        if old and "nodeName" in old["spec"] and not (new and is_same and not has_finished(new)):
            self._admission.release(old)
            self._host.wake_those_lacking("Node", old["spec"]["nodeName"])
        key = key_for(new or old or {})
        if worker := self._pod_workers.get(key):
            if not (old and new and is_same and _is_steady(worker, old, new)):
                self.enqueue(key)
        elif new and "nodeName" in new["spec"] and (is_leaving(new) or not has_finished(new)):
            self.enqueue(key)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if new and is_node_ready(new):
            self._host.wake_those_lacking("Node", key_for(new))
            for pod in () if old and is_node_ready(old) else self._pods.lookup(by_node, key_for(new)):
                self.enqueue(key_for(pod))

    def _source_changed(self, kind: str, old: Object | None, new: Object | None) -> None:
        self._host.wake_those_lacking(kind, key_for(new or old or {}))

    def _review_all(self) -> None:
        for key in self._pod_workers:
            self.enqueue(key)

    def resume(self) -> None:
        """A snapshot may have taken pods back to before what their workers have done."""
        for key, worker in self._pod_workers.items():
            if (pod := self._pods.objects.get(key)) and (worker.is_stopping or reports_of(pod) != worker.reported):
                self._outdated.add(worker)
                self.enqueue(key)
        super().resume()

    async def sync(self, key: str) -> None:
        if (worker := self._pod_workers.get(key)) and self._is_obsolete(worker, self._pods.objects.get(key)):
            await self._dismiss(key)
        pod = self._pods.objects.get(key)
        node = pod and self._nodes.objects.get(pod["spec"].get("nodeName", ""))
        if not pod or not node or not is_node_ready(node):
            return
        with unless_gone():
            if has_finished(pod):
                if is_leaving(pod) and not is_held(pod):
                    await self.delete("pods", pod, gracePeriodSeconds=0)
            elif worker := self._pod_workers.get(key) or await self._admit(key, pod, node):
                await self._advance(key, worker, pod, node)

    def _is_obsolete(self, worker: PodWorker, pod: Object | None) -> bool:
        if pod is None or pod["metadata"]["uid"] != worker.uid or has_finished(pod) or worker in self._outdated:
            return True
        # A script has no state but its status, so it goes on from whatever a test writes there.
        return "nodeName" not in pod["spec"] or (not worker.context.sandboxes and reports_of(pod) != worker.reported)

    async def _dismiss(self, key: str) -> None:
        worker = self._pod_workers[key]
        await worker.close()
        del self._pod_workers[key]
        self._outdated.discard(worker)

    async def _admit(self, key: str, pod: Object, node: Object) -> PodWorker | None:
        if (rejection := self._admission.admit(pod, node)) and not is_leaving(pod):
            await self._reject(key, pod, rejection)
            return None
        context = PodContext(self._host, pod, node, partial(self.enqueue, key))
        context.host_addresses, malformed = node_addresses(node)
        for text in malformed:
            message = f"Node {node['metadata']['name']} has the address {quote(text)}, which is not an IP address"
            context.notes.append(Note(True, "InvalidNodeAddress", message))
        worker = self._pod_workers[key] = PodWorker(context)
        return worker

    async def _reject(self, key: str, pod: Object, rejection: Rejection) -> None:
        if (moment := self._rejections.turn_of(pod, self.clock.now())) is not None:
            self.enqueue_at(key, moment)
            return
        verdict = {"phase": "Failed", "reason": rejection.reason, "message": f"Pod was rejected: {rejection.message}"}
        seen = {"startTime": self.clock.timestamp(), "observedGeneration": pod["metadata"].get("generation")}
        await self.write_status("pods", pod, pod["status"] | verdict | seen)
        self._record(pod, Note(True, *rejection))

    async def _advance(self, key: str, worker: PodWorker, pod: Object, node: Object) -> None:
        context = worker.context
        worker.update(pod, node)
        if not worker.is_stopping and grant_resize(worker, self._admission):
            await self._report(worker)
            complete_resize(worker)
        if worker.mount_volumes() and not context.addresses:
            on_host = pod["spec"].get("hostNetwork")
            context.addresses = context.host_addresses if on_host else self._addresses.take(pod, node)
        while await worker.step():
            if worker.phase == "Running" != context.pod["status"].get("phase"):
                await self._report(worker)  # however short its run, a watcher sees it
        if not worker.is_stopping and (deadline := worker.deadline):
            self.enqueue_at(key, deadline)
        if worker.has_finished:
            await worker.close()
        await self._report(worker)

    async def _report(self, worker: PodWorker) -> None:
        context = worker.context
        try:
            context.pod = await self.write_status("pods", context.pod, pod_status(worker))
        except ApiError as error:
            if error.code not in (404, 409):
                self._record(context.pod, Note(True, "FailedStatusUpdate", f"Failed to update the status: {error}"))
            raise
        worker.reported = reports_of(context.pod)
        notes, context.notes = context.notes, []
        for note in notes:
            self._record(context.pod, note)

    def _record(self, pod: Object, note: Note) -> None:
        record = self.events.warning if note.is_warning else self.events.normal
        record(pod, note.reason, note.message, field_path=note.field_path, host=pod["spec"]["nodeName"])


def _is_steady(worker: PodWorker, old: Object, new: Object) -> bool:
    """Most pods are Ready and are to stay so, which takes no sync to tell."""
    return (
        new["status"].get("observedGeneration", old["metadata"].get("generation")) == new["metadata"].get("generation")
        and is_ready(new)
        and all(container.record.status["ready"] for container in worker.regular)
        and not (is_leaving(new) or has_finished(new) or "readinessGates" in new["spec"])
        and (labels_of(old), annotations_of(old)) == (labels_of(new), annotations_of(new))
    )
