"""Removes pods from nodes that they may not stay on, or that are gone."""

import math

from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.objects import Object
from ...registry.rest.records import key_for
from ..pods import by_node, disrupted
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .placement import OUT_OF_SERVICE, is_node_ready, taints_of, tolerates

_UNKNOWN_NODE_SECONDS = 60
_SWEEP_SECONDS = 20
_MOST_FINISHED = 12_500
_SURPLUS = ""  # the key that stands for the finished pods beyond those


class PodRemover(Controller[str]):
    """Its keys are pods, which it looks at when they or their nodes change."""

    def watch(self) -> None:
        self.pods = self.informer("pods")
        self.nodes = self.informer("nodes")
        self.observe("pods", self.pod_changed)
        self.nodes.observers.append(self.node_changed)

    def concerns(self, pod: Object, node: Object | None) -> bool:
        raise NotImplementedError

    def pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new and self.concerns(new, self.node_of(new)):
            self.enqueue(key_for(new))

    def node_of(self, pod: Object) -> Object | None:
        return self.nodes.objects.get(pod["spec"].get("nodeName", ""))

    def node_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in self.pods.lookup(by_node, key_for(new or old or {})):
            self.pod_changed(pod, pod)

    async def mark_disrupted(self, pod: Object, reason: str, message: str, **status: str) -> None:
        await self.write_status("pods", pod, disrupted(pod, self.clock.timestamp(), reason, message) | status)


class TaintEviction(PodRemover):
    component = "taint-eviction-controller"

    def watch(self) -> None:
        # By uid. As on a cluster, a later change of a toleration's seconds does not move one.
        self._deadlines: dict[str, float] = {}
        super().watch()

    def concerns(self, pod: Object, node: Object | None) -> bool:
        return (bool(node and _evicting(node)) or pod["metadata"]["uid"] in self._deadlines) and not is_leaving(pod)

    def pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and (not new or is_leaving(new)):
            self._deadlines.pop(old["metadata"]["uid"], None)
        super().pod_changed(old, new)

    def node_changed(self, old: Object | None, new: Object | None) -> None:
        if new and _evicting(new) != (_evicting(old) if old else []):
            super().node_changed(old, new)

    async def sync(self, key: str) -> None:
        pod = self.pods.objects.get(key)
        node = pod and self.node_of(pod)
        if not pod or not node or not self.concerns(pod, node):
            return
        uid, now = pod["metadata"]["uid"], self.clock.now()
        seconds = min((_patience(pod, taint) for taint in _evicting(node)), default=math.inf)
        if seconds == math.inf:
            if self._deadlines.pop(uid, None):
                self.events.normal(pod, "TaintManagerEviction", f"Cancelling deletion of Pod {key}")
        elif seconds > 0 and (due := self._deadlines.setdefault(uid, now + seconds)) > now:
            self.enqueue_at(key, due)
        else:
            self.events.normal(pod, "TaintManagerEviction", f"Marking for deletion Pod {key}")
            await self.mark_disrupted(pod, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
            await self.delete("pods", pod)


def _patience(pod: Object, taint: Object) -> float:
    """The first toleration that fits decides."""
    toleration = next((found for found in pod["spec"].get("tolerations", ()) if tolerates(found, taint)), None)
    return 0 if toleration is None else toleration.get("tolerationSeconds", math.inf)


def _evicting(node: Object) -> list[Object]:
    return [taint for taint in taints_of(node) if taint["effect"] == "NoExecute"]


class PodCollector(PodRemover):
    """Deletes by force what no kubelet ever will."""

    component = "pod-garbage-collector"

    def watch(self) -> None:
        self._stranded: set[str] = set()  # the uids of pods whose node was deleted under them
        super().watch()

    def concerns(self, pod: Object, node: Object | None) -> bool:
        if "nodeName" not in pod["spec"]:
            return is_leaving(pod)
        if node is None:
            return True
        return is_leaving(pod) and not is_node_ready(node) and any(t["key"] == OUT_OF_SERVICE for t in taints_of(node))

    def pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and not new:
            self._stranded.discard(old["metadata"]["uid"])
        elif new and len(self.pods.objects) > _MOST_FINISHED and has_finished(new):
            self.enqueue_after(_SURPLUS, _SWEEP_SECONDS)
        super().pod_changed(old, new)

    def node_changed(self, old: Object | None, new: Object | None) -> None:
        if old and not new:
            self._stranded.update(pod["metadata"]["uid"] for pod in self.pods.lookup(by_node, key_for(old)))
        super().node_changed(old, new)

    async def sync(self, key: str) -> None:
        if key == _SURPLUS:
            finished = sorted(filter(has_finished, self.pods.all()), key=_worth)
            await self.each(finished[:-_MOST_FINISHED], lambda pod: self.delete("pods", pod, gracePeriodSeconds=0))
        pod = self.pods.objects.get(key)
        if not pod or not self.concerns(pod, node := self.node_of(pod)):
            return
        due = parse_time(pod["metadata"]["creationTimestamp"]) + _UNKNOWN_NODE_SECONDS
        if not node and pod["metadata"]["uid"] not in self._stranded and not is_leaving(pod) and due > self.clock.now():
            self.enqueue_at(key, due)  # its node may be about to register
            return
        with unless_gone():
            if not has_finished(pod) and (node or "nodeName" not in pod["spec"]):
                await self.write_status("pods", pod, pod["status"] | {"phase": "Failed"})
            elif not has_finished(pod):
                await self.mark_disrupted(pod, "DeletionByPodGC", "PodGC: node no longer exists", phase="Failed")
        await self.delete("pods", pod, gracePeriodSeconds=0)


def _worth(pod: Object) -> tuple[bool, str, str]:
    """Evicted pods go first, and then the oldest."""
    return pod["status"].get("reason") != "Evicted", pod["metadata"]["creationTimestamp"], pod["metadata"]["name"]
