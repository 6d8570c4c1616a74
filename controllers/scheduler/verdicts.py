"""What the scheduler writes in the status of pods: where one is going, why it is not, and that it must give way."""

from ...registry.helpers.pod_conditions import set_condition
from ...registry.meta.objects import Object, clone
from ...registry.rest.records import key_for
from ..pods import disrupted
from ..runtime.controller import Controller, unless_gone
from .choice import Choice
from .events import SchedulerEvents
from .preemption import PREEMPTED, Plan, Refusal


class Verdicts:
    def __init__(self, scheduler: Controller[str], events: SchedulerEvents) -> None:
        self._scheduler, self._events, self._clock = scheduler, events, scheduler.clock

    async def expect(self, pod: Object, node: str) -> None:
        """Say where a pod is going, that cannot be bound at once."""
        is_told = pod["status"].get("nominatedNodeName") == node
        if self._scheduler.features.on("NominatedNodeNameForExpectation") and not is_told:
            await self.nominate(key_for(pod), node)

    async def nominate(self, key: str, node: str | None) -> None:
        patch = {"status": {"nominatedNodeName": node}}
        await self._scheduler.client.patch("pods", *key.partition("/")[::2], patch, subresource="status")

    async def preempt(self, pod: Object, node: str, victim: Object) -> None:
        why = f"{self._scheduler.component}: preempting to accommodate a higher priority pod"
        status = disrupted(victim, self._clock.timestamp(), PREEMPTED, why)
        with unless_gone():
            await self._scheduler.write_status("pods", victim, status)
        await self._scheduler.delete("pods", victim)
        told = f"Preempted by pod {pod['metadata']['uid']} on node {node}"
        self._events.normal(victim, "Preempted", told, related=pod)

    async def unschedulable(self, choice: Choice, plan: Plan | Refusal, freed: str) -> None:
        """`freed` says what has been given up of the pod's devices."""
        has_nodes = choice.view.informer("nodes").objects
        message = _explain(choice, plan, freed) if has_nodes else "no nodes available to schedule pods"
        await self._report(choice.pod, "Unschedulable", message, plan.node)

    async def error(self, pod: Object, message: str) -> None:
        await self._report(pod, "SchedulerError", message, "")

    async def _report(self, pod: Object, reason: str, message: str, nominated: str) -> None:
        marked = {"status": clone(pod["status"]) | {"nominatedNodeName": nominated}}
        details = {"reason": reason, "message": message, "observedGeneration": pod["metadata"]["generation"]}
        set_condition(marked, self._clock.timestamp(), "PodScheduled", "False", **details)
        await self._scheduler.write_status("pods", pod, marked["status"])
        self._events.failed(pod, message)


def _explain(choice: Choice, plan: Plan | Refusal, freed: str) -> str:
    if isinstance(plan, Refusal) and not choice.view.features.on("DynamicResourceAllocation"):
        return f"{choice.shortfall()} preemption: {plan.why}"
    if choice.obstacle and not (choice.devices and choice.devices.obstacle):
        return f"{choice.shortfall()} not found"  # so the real scheduler ends it
    if isinstance(plan, Plan):
        return choice.shortfall()
    devices = "still not schedulable" if choice.devices and not choice.obstacle else "no new claims to deallocate"
    return f"{choice.shortfall()} {freed or devices}, preemption: {plan.why}"
