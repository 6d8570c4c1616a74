"""Which pods of lower priority have to go, so that a pod fits."""

from typing import NamedTuple

from ...registry.meta.objects import Object
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..pods import by_node
from ..runtime.owners import is_leaving
from .choice import Choice
from .occupancy import Occupancy, priority_of

_ENOUGH_NODES = 100


class Plan(NamedTuple):
    node: str
    victims: list[Object]  # without those that are leaving already

    @property
    def harm(self) -> tuple[float, int]:
        return max(map(priority_of, self.victims), default=float("-inf")), len(self.victims)


def plan_preemption(informer: InformerFactory, occupancy: Occupancy, pod: Object, nodes: list[Object]) -> Plan | None:
    priority = priority_of(pod)
    if pod["spec"].get("preemptionPolicy") == "Never" or min(occupancy.priorities, default=priority) >= priority:
        return None
    plans = (_plan_on(informer, occupancy, pod, node) for node in nodes[:_ENOUGH_NODES])
    return min(filter(None, plans), key=lambda plan: plan.harm, default=None)


def _plan_on(informer: InformerFactory, occupancy: Occupancy, pod: Object, node: Object) -> Plan | None:
    """Take all the lesser pods off the node in thought, and then put back as many as can be, the dearest first."""

    def fits() -> bool:
        return Choice(informer, occupancy, pod).best([node]) is not None

    lesser = [
        other for other in informer("pods").lookup(by_node, key_for(node)) if priority_of(other) < priority_of(pod)
    ]
    lesser.sort(key=lambda other: (is_leaving(other), -priority_of(other), other["metadata"]["creationTimestamp"]))
    lifted = [(other, placed) for other in lesser if (placed := occupancy.remove(other["metadata"]["uid"]))]
    try:
        if not lifted or not fits():
            return None
        victims = []
        for other, placed in lifted:
            occupancy.put(other["metadata"]["uid"], *placed)
            if not fits():
                occupancy.remove(other["metadata"]["uid"])
                victims.append(other)
        return Plan(key_for(node), [victim for victim in victims if not is_leaving(victim)])
    finally:
        for other, placed in lifted:
            occupancy.put(other["metadata"]["uid"], *placed)
