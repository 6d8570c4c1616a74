"""Which pods of lower priority have to go, so that a pod fits."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from ...registry.meta.objects import Object, labels_of
from ...registry.meta.selectors import Selector, SelectorError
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
    violations: int  # how many of them a disruption budget protects

    @property
    def harm(self) -> tuple[float, ...]:
        priorities = list(map(priority_of, self.victims))
        return (
            self.violations,
            max(priorities, default=float("-inf")),
            sum(p + 2**31 for p in priorities),
            len(priorities),
        )


def plan_preemption(informer: InformerFactory, occupancy: Occupancy, pod: Object, nodes: list[Object]) -> Plan | None:
    priority = priority_of(pod)
    if pod["spec"].get("preemptionPolicy") == "Never" or min(occupancy.priorities, default=priority) >= priority:
        return None
    plans = (_plan_on(informer, occupancy, pod, node) for node in nodes[:_ENOUGH_NODES])
    return min(filter(None, plans), key=lambda plan: plan.harm, default=None)


def _plan_on(informer: InformerFactory, occupancy: Occupancy, pod: Object, node: Object) -> Plan | None:
    """Take the lesser pods off the node in thought, then put back as many as can be: protected and dear ones first."""

    def fits() -> bool:
        return Choice(informer, occupancy, pod).best([node]) is not None

    lesser = [
        other for other in informer("pods").lookup(by_node, key_for(node)) if priority_of(other) < priority_of(pod)
    ]
    lesser.sort(key=lambda other: (is_leaving(other), -priority_of(other), other["metadata"]["creationTimestamp"]))
    protected = _protected(informer, lesser)
    lesser.sort(key=lambda other: key_for(other) not in protected)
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
        victims = [victim for victim in victims if not is_leaving(victim)]
        return Plan(key_for(node), victims, len(protected.intersection(map(key_for, victims))))
    finally:
        for other, placed in lifted:
            occupancy.put(other["metadata"]["uid"], *placed)


def _protected(informer: InformerFactory, pods: list[Object]) -> set[str]:
    """Those that would break a disruption budget, if all of them went in this order."""
    spent: Counter[str] = Counter()
    protected = set()
    for pod in pods:
        for budget in informer("poddisruptionbudgets.policy").in_namespace(pod["metadata"]["namespace"]):
            if _covers(budget, pod) and not is_leaving(pod):
                spent[key_for(budget)] += 1
                if spent[key_for(budget)] > budget["status"].get("disruptionsAllowed", 0):
                    protected.add(key_for(pod))
    return protected


def _covers(budget: Object, pod: Object) -> bool:
    """To the scheduler, an empty selector selects nothing."""
    with suppress(SelectorError):
        selector = Selector.of(budget["spec"].get("selector") or {})
        is_counted = pod["metadata"]["name"] in budget["status"].get("disruptedPods", {})
        return bool(selector and labels_of(pod)) and selector.matches(labels_of(pod)) and not is_counted
    return False
