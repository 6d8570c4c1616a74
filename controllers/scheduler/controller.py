"""Binds each waiting pod to a node. One that fits nowhere is set aside until something changes."""

import asyncio
from collections.abc import Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, labels_of
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.records import key_for
from ..devices.claims import AllocationError, Refused, has_its_claims, uses_devices
from ..pods import container_statuses
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from ..volumes.free_volumes import FreeVolumes
from ..volumes.matching import CLAIMS, SELECTED_NODE, VOLUMES, annotated, reserved_for
from .choice import Choice, View
from .claims import Bindings
from .events import SchedulerEvents
from .occupancy import Demand, Occupancy
from .preemption import Plan, Refusal, plan_preemption
from .spreading import Kinship
from .unschedulable import SOCIABLE, Unschedulable
from .verdicts import Verdicts

if TYPE_CHECKING:
    from ..devices.reservation import Reservation

_BINDING_SECONDS = 600
_BINDING_VOLUMES = 'running PreBind plugin "VolumeBinding": binding volumes'
_BINDING_DEVICES = 'running PreBind plugin "DynamicResources"'


class _Wait(NamedTuple):
    """Of a pod that has its node, for its volumes or devices to be bound."""

    node: str
    deadline: float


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
        # By uid: the pods that are not bound, and yet have room kept for them.
        self._nominees: dict[str, str] = {}  # with their keys
        self._waits: dict[str, _Wait] = {}
        self._turn = 0
        self._allocating = asyncio.Lock()  # devices count as taken only once their claims are written
        self._nodes = self.informer("nodes")
        self._pods = self.observe("pods", self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and new and _facts(old) == _facts(new):
            return
        held = self._forget(old) if old else None
        node = new["spec"].get("nodeName") if new and not has_finished(new) else None
        if old and not (new and node and new["metadata"]["uid"] == old["metadata"]["uid"]):
            self._occupancy.remove(old["metadata"]["uid"])
        if new and node:
            demand = Demand.of(new, use_status=new["metadata"].get("generation", 1) > 1)
            self._occupancy.put(new["metadata"]["uid"], node, demand)
            if held and _footprint(*held) != _footprint(node, demand):
                self._set_aside.reconsider()
            elif not old or "nodeName" not in old["spec"]:
                self._set_aside.reconsider(SOCIABLE)
            return
        if new:
            self.enqueue(key_for(new))
        if held:
            self._set_aside.reconsider()

    def _forget(self, pod: Object) -> tuple[str, Demand] | None:
        """All but the room that it holds, which is returned."""
        uid, key = pod["metadata"]["uid"], key_for(pod)
        self._waits.pop(uid, None)
        self._nominees.pop(uid, None)
        self._set_aside.discard(key)
        if key in self._events.failures:
            self.enqueue(key)
        return self._occupancy.placed.get(uid)

    def _free_room(self, uid: str) -> tuple[str, Demand] | None:
        self._nominees.pop(uid, None)
        return self._occupancy.remove(uid)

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
        kept, wait = self._free_room(uid), self._waits.pop(uid, None)
        with self._occupancy.without(self._outranked(demand)):
            choice = Choice(self._view, pod, demand, has_devices=has_devices)
            node = choice.best(self._nodes_in_turn(), wait.node if wait else pod["status"].get("nominatedNodeName", ""))
            plan = Refusal("") if node else plan_preemption(choice)
        if kept and kept[0] != (key_for(node) if node else plan.node):
            self._set_aside.reconsider()
        if node is None:
            await self._put_off(choice, plan)
            return
        # Other pods are placed while the writes are under way, and must not be given the same room.
        self._occupancy.put(uid, key_for(node), demand)
        if choice.claims.unbound:
            await self._await_volumes(pod, key_for(node), choice.claims.bindings_on(node), wait)
        elif choice.devices:
            await self._await_devices(choice.devices.reservation_on(key_for(node), self.client), key_for(node), wait)
        else:
            await self._bind(pod, key_for(node))

    def _outranked(self, demand: Demand) -> list[str]:
        """The nominees whose room this pod may take."""
        return [uid for uid in self._nominees if self._occupancy.placed[uid][1].priority < demand.priority]

    def _nodes_in_turn(self) -> Iterator[Object]:
        nodes = self._nodes.derived(_by_name)
        first = self._turn % (len(nodes) or 1)
        self._turn += 1
        return map(nodes.__getitem__, range(first - len(nodes), first))

    async def _bind(self, pod: Object, node: str) -> None:
        meta = {name: pod["metadata"][name] for name in ("namespace", "name", "uid")}
        try:
            await self.client.submit("pods", {"metadata": meta, "target": {"kind": "Node", "name": node}}, "binding")
        except ApiError as error:
            if self._pods.objects.get(key_for(pod)) is pod:  # and not bound by someone else
                self._free_room(meta["uid"])
                self._set_aside.reconsider()
                await self._verdicts.error(pod, f'running Bind plugin "DefaultBinder": {error}')
            raise
        self._events.normal(pod, "Scheduled", f"Successfully assigned {key_for(pod)} to {node}")

    async def _await_volumes(self, pod: Object, node: str, bindings: Bindings, earlier: _Wait | None) -> None:
        if earlier and bindings.provisioned:  # its provisioner has given the node back
            why = (
                f"{_BINDING_VOLUMES}: provisioning failed for PVC {quote(bindings.provisioned[0]['metadata']['name'])}"
            )
            self._free_room(pod["metadata"]["uid"])
            self.enqueue(key_for(pod))
            await self._verdicts.error(pod, why)
            return
        deadline = earlier.deadline if earlier else self.clock.now() + _BINDING_SECONDS
        self._set_aside.add(pod)
        await self._verdicts.expect(pod, node)
        with self._view.free_volumes.withheld(volume for _, volume in bindings.static):
            for claim, volume in bindings.static:
                await self.client.update(VOLUMES, reserved_for(volume, claim))
        for claim in bindings.provisioned:
            await self.client.update(CLAIMS, annotated(claim, {SELECTED_NODE: node}))
        self._waits[pod["metadata"]["uid"]] = _Wait(node, deadline)
        if deadline > self.clock.now():
            self.enqueue_at(key_for(pod), deadline)
        else:
            await self._verdicts.error(pod, f"{_BINDING_VOLUMES}: context deadline exceeded")

    async def _await_devices(self, reservation: "Reservation", node: str, earlier: _Wait | None) -> None:
        pod = reservation.pod
        await self._verdicts.expect(pod, node)
        try:
            is_new = await reservation.write()
        except Refused as refused:
            await self._give_up(reservation, str(refused))
            raise refused.error from None
        deadline = earlier.deadline if earlier and not is_new else self.clock.now() + _BINDING_SECONDS
        if is_new and reservation.has_conditions:
            self._events.normal(
                pod, "BindingConditionsPending", f"waiting for binding conditions for device on node {node}"
            )
        if fault := reservation.fault(deadline):
            self.enqueue(key_for(pod))
            await self._give_up(reservation, fault)
        elif reservation.is_ready:
            await self._bind(self._latest(pod), node)
        else:
            self._set_aside.add(pod)
            self._waits[pod["metadata"]["uid"]] = _Wait(node, deadline)
            self.enqueue_at(key_for(pod), reservation.next_look(deadline))

    async def _give_up(self, reservation: "Reservation", why: str) -> None:
        self._free_room(reservation.pod["metadata"]["uid"])
        self._set_aside.reconsider()
        await reservation.undo()
        await self._verdicts.error(self._latest(reservation.pod), f"{_BINDING_DEVICES}: {why}")

    def _latest(self, pod: Object) -> Object:
        """With what this sync has written in its status."""
        found = self._pods.objects.get(key_for(pod), pod)
        return found if _facts(found) == _facts(pod) else pod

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


def _facts(pod: Object) -> tuple[object, ...]:
    """What matters to the scheduler, of the things in a pod that can change."""
    meta = pod["metadata"]
    generation = meta.get("generation", 1)
    resized = generation > 1 and [(s.get("resources"), s.get("allocatedResources")) for s in container_statuses(pod)]
    claims = pod["status"].get("resourceClaimStatuses")
    return meta["uid"], generation, pod["spec"].get("nodeName"), labels_of(pod), has_finished(pod), resized, claims


def _footprint(node: str, demand: Demand) -> tuple[object, ...]:
    return node, demand.amounts, demand.look.labels


def _by_name(nodes: Collection[Object]) -> list[Object]:
    return sorted(nodes, key=key_for)
