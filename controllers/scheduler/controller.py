"""Binds each waiting pod to a node. One that fits nowhere is set aside until something changes."""

from collections.abc import Collection
from functools import partial
from itertools import chain

from ...registry.helpers.pod_conditions import has_finished, set_condition
from ...registry.helpers.storage_classes import STORAGE_CLASSES
from ...registry.meta.objects import Object, annotations_of, clone, labels_of
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.records import key_for
from ..pods import disrupted
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from ..volumes.matching import CLAIMS, SELECTED_NODE, VOLUMES, annotated
from .choice import Choice
from .occupancy import Demand, Occupancy
from .preemption import plan_preemption

_RECONSIDER = ""  # the key that stands for all the pods that were set aside


class Scheduler(Controller[str]):
    component = "default-scheduler"
    manager = "kube-scheduler"

    def user(self) -> User:
        return User("system:kube-scheduler", groups=(AUTHENTICATED,))

    def watch(self) -> None:
        self._occupancy = Occupancy()
        self._set_aside: dict[str, int] = {}  # with their priorities
        self._sociable: set[str] = set()  # those of them that another pod's arrival may help
        self._turn = 0
        self._pods = self.observe("pods", self._pod_changed)
        self._nodes = self.observe("nodes", self._reconsider)
        for resource in (CLAIMS, VOLUMES, STORAGE_CLASSES):
            self.observe(resource, self._reconsider)

    def _reconsider(self, *_: object) -> None:
        if self._set_aside:
            self.enqueue(_RECONSIDER)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new is None or has_finished(new):
            if old and not has_finished(old):
                self._occupancy.remove(old["metadata"]["uid"])
                self._take_up(key_for(old))
                if "nodeName" in old["spec"]:
                    self._reconsider()
        elif not old or has_finished(old) or _facts(old) != _facts(new):
            if node := new["spec"].get("nodeName"):
                self._occupancy.put(new["metadata"]["uid"], node, Demand.of(new))
                self._take_up(key_for(new))
                if self._sociable or (old and "nodeName" in old["spec"]):
                    self._reconsider()
            else:
                self._occupancy.remove(new["metadata"]["uid"])  # a snapshot can take a pod off its node
                self.enqueue(key_for(new))

    def _take_up(self, key: str) -> None:
        self._set_aside.pop(key, None)
        self._sociable.discard(key)

    def size(self, key: str) -> int:
        return len(self._set_aside) if key == _RECONSIDER else 0

    async def sync(self, key: str) -> None:
        if key == _RECONSIDER:
            for waiting in sorted(self._set_aside, key=self._set_aside.__getitem__, reverse=True):
                self.enqueue(waiting)
            return
        self._take_up(key)
        pod = self._pods.objects.get(key)
        if pod and self._is_waiting(pod):
            with unless_gone():
                await self._schedule(key, pod)

    def _is_waiting(self, pod: Object) -> bool:
        spec = pod["spec"]
        held = "nodeName" in spec or "schedulingGates" in spec or is_leaving(pod) or has_finished(pod)
        return not held and spec["schedulerName"] == self.component

    async def _schedule(self, key: str, pod: Object) -> None:
        self._occupancy.remove(pod["metadata"]["uid"])  # room that was kept for it
        nodes, choice = self._nodes.derived(_by_name), Choice(self.informer, self._occupancy, pod)
        self._turn = (self._turn + 1) % (len(nodes) or 1)
        node = choice.best(chain(nodes[self._turn - 1 :], nodes[: self._turn - 1]))
        if node and not choice.claims.unbound:
            await self._bind(pod, node["metadata"]["name"], choice.demand)
            return
        self._set_aside[key] = choice.demand.priority
        if "affinity" in pod["spec"] or "topologySpreadConstraints" in pod["spec"]:
            self._sociable.add(key)
        if node:
            await self._request_volumes(choice.claims.unbound, node["metadata"]["name"])
        elif plan := plan_preemption(self.informer, self._occupancy, pod, choice.crowded):
            self._occupancy.put(pod["metadata"]["uid"], plan.node, choice.demand)
            await self.each(plan.victims, partial(self._preempt, pod, plan.node))
            await self._report(pod, choice.shortfall(len(nodes)), plan.node)
        else:
            await self._report(pod, choice.explain(len(nodes)))

    async def _preempt(self, pod: Object, node: str, victim: Object) -> None:
        why = f"{self.component}: preempting to accommodate a higher priority pod"
        with unless_gone():
            await self.write_status(
                "pods", victim, disrupted(victim, self.clock.timestamp(), "PreemptionByScheduler", why)
            )
        await self.delete("pods", victim)
        self.events.normal(victim, "Preempted", f"Preempted by pod {pod['metadata']['uid']} on node {node}")

    async def _bind(self, pod: Object, node: str, demand: Demand) -> None:
        meta = {name: pod["metadata"][name] for name in ("namespace", "name", "uid")}
        # Other pods are placed while this write is under way, and must not be given the same room.
        self._occupancy.put(meta["uid"], node, demand)
        try:
            await self.client.create("pods", {"metadata": meta, "target": {"kind": "Node", "name": node}}, "binding")
        except Exception:
            self._occupancy.remove(meta["uid"])
            if (current := self._pods.objects.get(key_for(pod))) and "nodeName" in current["spec"]:
                self._pod_changed(None, current)  # someone else has bound it
            self._reconsider()
            raise
        self.events.normal(pod, "Scheduled", f"Successfully assigned {key_for(pod)} to {node}")

    async def _request_volumes(self, claims: list[Object], node: str) -> None:
        for claim in claims:
            if SELECTED_NODE not in annotations_of(claim):
                await self.client.update(CLAIMS, annotated(claim, {SELECTED_NODE: node}))

    async def _report(self, pod: Object, message: str, nominated: str = "") -> None:
        marked = {"status": clone(pod["status"]) | {"nominatedNodeName": nominated}}
        details = {"reason": "Unschedulable", "message": message, "observedGeneration": pod["metadata"]["generation"]}
        set_condition(marked, self.clock.timestamp(), "PodScheduled", "False", **details)
        if await self.write_status("pods", pod, marked["status"]) is not pod:
            self.events.warning(pod, "FailedScheduling", message)


def _facts(pod: Object) -> tuple[object, ...]:
    """What matters to the scheduler, of the things in a pod that can change."""
    meta = pod["metadata"]
    return meta.get("generation"), pod["spec"].get("nodeName"), labels_of(pod), meta.get("ownerReferences")


def _by_name(nodes: Collection[Object]) -> list[Object]:
    return sorted(nodes, key=key_for)
