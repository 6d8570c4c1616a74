"""Finds a node for each waiting pod. One that fits nowhere is set aside until something changes."""

import asyncio
from collections.abc import Collection, Iterator
from functools import partial

from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.objects import Object
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.records import key_for
from ..devices.claims import AllocationError, has_its_claims, uses_devices
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from ..volumes.free_volumes import FreeVolumes
from ..volumes.matching import VOLUMES
from .binding import Binding, facts_of
from .choice import Choice, View
from .events import SchedulerEvents
from .occupancy import Demand, Occupancy
from .preemption import Plan, Refusal, plan_preemption
from .spreading import Kinship
from .unschedulable import Unschedulable
from .verdicts import Verdicts


class Scheduler(Controller[str]):
    component = "default-scheduler"
    manager = "kube-scheduler"

    def user(self) -> User:
        return User("system:kube-scheduler", groups=(AUTHENTICATED,))

    def watch(self) -> None:
        self._events = SchedulerEvents(self.context, self.client, self.component)
        self._verdicts = Verdicts(self, self._events)
        self._occupancy = Occupancy()
        free_volumes, kinship = FreeVolumes(self.informer(VOLUMES)), Kinship(self.informer)
        self._view = View(self.informer, self._occupancy, free_volumes, kinship, self.features, self.clock)
        self._set_aside = Unschedulable(self.informer, self.features, self.enqueue)
        self._binding = Binding(self, self._events, self._set_aside, free_volumes, self._give_back)
        self._nominees: dict[str, str] = {}  # the keys, by uid, of the pods for which room is being made
        self._turn = 0
        self._allocating = asyncio.Lock()  # devices count as taken only once their claims are written
        self._nodes = self.informer("nodes")
        self._pods = self.observe("pods", self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and new and facts_of(old) == facts_of(new):
            return
        held = self._forget(old) if old else None
        node = new["spec"].get("nodeName") if new and not has_finished(new) else None
        if old and not (new and node and new["metadata"]["uid"] == old["metadata"]["uid"]):
            self._occupancy.remove(old["metadata"]["uid"])
        if new and node:
            demand = Demand.of(new, use_status=new["metadata"].get("generation", 1) > 1)
            self._occupancy.put(new["metadata"]["uid"], node, demand)
            if held and _footprint(*held) != _footprint(node, demand):
                self._set_aside.neighbour_changed(held[1], demand if held[0] == node else None)
            if not old or old["spec"].get("nodeName") != node:
                self._set_aside.neighbour_changed(None, demand)
            return
        if new:
            self.enqueue(key_for(new))
        if held:
            self._set_aside.neighbour_changed(held[1], None)

    def _forget(self, pod: Object) -> tuple[str, Demand] | None:
        """All but the room that it holds, which is returned."""
        uid, key = pod["metadata"]["uid"], key_for(pod)
        self._binding.waits.pop(uid, None)
        self._nominees.pop(uid, None)
        self._set_aside.discard(key)
        if key in self._events.failures:
            self.enqueue(key)
        return self._occupancy.placed.get(uid)

    def _free_room(self, uid: str) -> tuple[str, Demand] | None:
        self._nominees.pop(uid, None)
        return self._occupancy.remove(uid)

    def _give_back(self, uid: str) -> None:
        if kept := self._free_room(uid):
            self._set_aside.neighbour_changed(kept[1], None)

    def size(self, key: str) -> int:
        return len(self._set_aside.groups.get(key, ()))

    async def sync(self, key: str) -> None:
        if key in self._set_aside.groups:
            self._set_aside.release(key)
            return
        self._set_aside.discard(key)
        self._events.count_skipped(key)
        pod = self._pods.objects.get(key)
        if pod and self._is_waiting(pod):
            with unless_gone():
                has_devices = uses_devices(self.informer, self.features, pod)
                await (self._schedule_with_devices(key) if has_devices else self._schedule(pod))
        else:
            self._events.finish(key)

    def resume(self) -> None:
        self._events.forget()
        super().resume()

    async def _schedule_with_devices(self, key: str) -> None:
        async with self._allocating:
            if (pod := self._pods.objects.get(key)) is None or not self._is_waiting(pod):
                return
            if not has_its_claims(self.informer, pod):
                self._set_aside.add(pod)
                return
            try:
                await self._schedule(pod, has_devices=True)
            except AllocationError as error:
                self._set_aside.add(pod)
                await self._verdicts.error(pod, f'running "DynamicResources" filter plugin: {error}')

    def _is_waiting(self, pod: Object) -> bool:
        spec = pod["spec"]
        held = "nodeName" in spec or "schedulingGates" in spec or is_leaving(pod) or has_finished(pod)
        return not held and spec["schedulerName"] == self.component

    async def _schedule(self, pod: Object, *, has_devices: bool = False) -> None:
        uid, demand = pod["metadata"]["uid"], Demand.of(pod)
        kept, wait = self._free_room(uid), self._binding.waits.pop(uid, None)
        with self._occupancy.without(self._outranked(demand)):
            choice = Choice(self._view, pod, demand, has_devices=has_devices)
            node = choice.best(self._nodes_in_turn(), wait.node if wait else pod["status"].get("nominatedNodeName", ""))
            plan = Refusal("") if node else plan_preemption(choice)
        if kept and kept[0] != (key_for(node) if node else plan.node):
            self._set_aside.neighbour_changed(kept[1], None)
        if node is None:
            await self._put_off(choice, plan)
            return
        # Other pods are placed while the writes are under way, and must not be given the same room.
        self._occupancy.put(uid, key_for(node), demand)
        if choice.claims.unbound:
            await self._binding.await_volumes(pod, key_for(node), choice.claims.bindings_on(node), wait)
        elif choice.devices:
            reservation = choice.devices.reservation_on(key_for(node), self.client)
            await self._binding.await_devices(reservation, key_for(node), wait)
        else:
            await self._binding.bind(pod, key_for(node))

    def _outranked(self, demand: Demand) -> list[str]:
        """The nominees whose room this pod may take."""
        return [uid for uid in self._nominees if self._occupancy.placed[uid][1].priority < demand.priority]

    def _nodes_in_turn(self) -> Iterator[Object]:
        nodes = self._nodes.derived(_by_name)
        first = self._turn % (len(nodes) or 1)
        self._turn += 1
        return map(nodes.__getitem__, range(first - len(nodes), first))

    async def _put_off(self, choice: Choice, plan: Plan | Refusal) -> None:
        pod = choice.pod
        self._set_aside.add(pod, None if plan.node else choice.hindrance())
        if plan.node:
            self._occupancy.put(pod["metadata"]["uid"], plan.node, choice.demand)
            self._nominees[pod["metadata"]["uid"]] = key_for(pod)
        freed = await choice.devices.free_one(self.client) if choice.devices else ""
        await self._verdicts.unschedulable(choice, plan, freed)
        self.enqueue_at(key_for(pod), self._events.next_try(key_for(pod)))
        if isinstance(plan, Plan):
            rivals = [uid for uid in self._outranked(choice.demand) if self._occupancy.placed[uid][0] == plan.node]
            await self.each(rivals, self._revoke_nomination)
            await self.each(plan.victims, partial(self._verdicts.preempt, pod, plan.node))

    async def _revoke_nomination(self, uid: str) -> None:
        if key := self._nominees.get(uid):
            self._free_room(uid)
            with unless_gone():
                await self._verdicts.nominate(key, None)


def _footprint(node: str, demand: Demand) -> tuple[object, ...]:
    return node, demand.amounts, demand.look.labels


def _by_name(nodes: Collection[Object]) -> list[Object]:
    return sorted(nodes, key=key_for)
