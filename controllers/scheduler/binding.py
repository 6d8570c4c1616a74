"""Binds a pod to the node that was chosen for it, once its volumes and devices are bound there."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, labels_of
from ...registry.rest.records import key_for
from ..devices.claims import Refused
from ..pods import container_statuses
from ..runtime.controller import Controller
from ..volumes.free_volumes import FreeVolumes
from ..volumes.matching import CLAIMS, SELECTED_NODE, VOLUMES, annotated, reserved_for
from .claims import Bindings
from .events import SchedulerEvents
from .unschedulable import Unschedulable
from .verdicts import Verdicts

if TYPE_CHECKING:
    from ..devices.reservation import Reservation

_BINDING_SECONDS = 600
_BINDING_VOLUMES = 'running PreBind plugin "VolumeBinding": binding volumes'
_BINDING_DEVICES = 'running PreBind plugin "DynamicResources"'


class Wait(NamedTuple):
    """Of a pod that has its node, for its volumes or devices to be bound."""

    node: str
    deadline: float


class Binding:
    def __init__(
        self,
        scheduler: Controller[str],
        events: SchedulerEvents,
        set_aside: Unschedulable,
        free_volumes: FreeVolumes,
        give_back: Callable[[str], None],
    ) -> None:
        """`give_back` is given the uid of a pod whose room is to be kept no longer."""
        self.waits: dict[str, Wait] = {}  # by uid
        self._scheduler, self._client, self._clock = scheduler, scheduler.client, scheduler.clock
        self._pods, self._events, self._verdicts = scheduler.informer("pods"), events, Verdicts(scheduler, events)
        self._set_aside, self._free_volumes, self._give_back = set_aside, free_volumes, give_back

    async def bind(self, pod: Object, node: str) -> None:
        meta = {name: pod["metadata"][name] for name in ("namespace", "name", "uid")}
        try:
            await self._client.submit("pods", {"metadata": meta, "target": {"kind": "Node", "name": node}}, "binding")
        except ApiError as error:
            if self._pods.objects.get(key_for(pod)) is pod:  # and not bound by someone else
                self._give_back(meta["uid"])
                await self._verdicts.error(pod, f'running Bind plugin "DefaultBinder": {error}')
            raise
        self._events.normal(pod, "Scheduled", f"Successfully assigned {key_for(pod)} to {node}")

    async def await_volumes(self, pod: Object, node: str, bindings: Bindings, earlier: Wait | None) -> None:
        if earlier and bindings.provisioned:  # its provisioner has given the node back
            why = (
                f"{_BINDING_VOLUMES}: provisioning failed for PVC {quote(bindings.provisioned[0]['metadata']['name'])}"
            )
            self._give_back(pod["metadata"]["uid"])
            self._scheduler.enqueue(key_for(pod))
            await self._verdicts.error(pod, why)
            return
        deadline = earlier.deadline if earlier else self._clock.now() + _BINDING_SECONDS
        self._set_aside.add(pod)
        await self._verdicts.expect(pod, node)
        with self._free_volumes.withheld(volume for _, volume in bindings.static):
            for claim, volume in bindings.static:
                await self._client.update(VOLUMES, reserved_for(volume, claim))
        for claim in bindings.provisioned:
            await self._client.update(CLAIMS, annotated(claim, {SELECTED_NODE: node}))
        self.waits[pod["metadata"]["uid"]] = Wait(node, deadline)
        if deadline > self._clock.now():
            self._scheduler.enqueue_at(key_for(pod), deadline)
        else:
            await self._verdicts.error(pod, f"{_BINDING_VOLUMES}: context deadline exceeded")

    async def await_devices(self, reservation: "Reservation", node: str, earlier: Wait | None) -> None:
        pod = reservation.pod
        await self._verdicts.expect(pod, node)
        try:
            is_new = await reservation.write()
        except Refused as refused:
            await self._give_up(reservation, str(refused))
            raise refused.error from None
        deadline = earlier.deadline if earlier and not is_new else self._clock.now() + _BINDING_SECONDS
        if is_new and reservation.has_conditions:
            self._events.normal(
                pod, "BindingConditionsPending", f"waiting for binding conditions for device on node {node}"
            )
        if fault := reservation.fault(deadline):
            self._scheduler.enqueue(key_for(pod))
            await self._give_up(reservation, fault)
        elif reservation.is_ready:
            await self.bind(self._latest(pod), node)
        else:
            self._set_aside.add(pod)
            self.waits[pod["metadata"]["uid"]] = Wait(node, deadline)
            self._scheduler.enqueue_at(key_for(pod), reservation.next_look(deadline))

    async def _give_up(self, reservation: "Reservation", why: str) -> None:
        self._give_back(reservation.pod["metadata"]["uid"])
        await reservation.undo()
        await self._verdicts.error(self._latest(reservation.pod), f"{_BINDING_DEVICES}: {why}")

    def _latest(self, pod: Object) -> Object:
        """With what this sync has written in its status."""
        found = self._pods.objects.get(key_for(pod), pod)
        return found if facts_of(found) == facts_of(pod) else pod


def facts_of(pod: Object) -> tuple[object, ...]:
    """What matters to the scheduler, of the things in a pod that can change."""
    meta = pod["metadata"]
    generation = meta.get("generation", 1)
    resized = generation > 1 and [(s.get("resources"), s.get("allocatedResources")) for s in container_statuses(pod)]
    claims = pod["status"].get("resourceClaimStatuses")
    return meta["uid"], generation, pod["spec"].get("nodeName"), labels_of(pod), has_finished(pod), resized, claims
