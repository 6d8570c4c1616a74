"""Which pods of lower priority have to go, so that a pod fits."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...registry.gocompat.times import parse_time
from ...registry.meta.objects import Object, dig, labels_of
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..pods import by_node
from ..runtime.conditions import true_condition
from ..runtime.owners import is_leaving
from .choice import Choice, Objection, summarize
from .occupancy import priority_of

PREEMPTED = "PreemptionByScheduler"

_ENOUGH_NODES = 100
_NOT_STARTED = 2.0**40  # later than any start
_NO_VICTIMS = "No preemption victims found for incoming pod"


class Plan(NamedTuple):
    node: str
    victims: list[Object]
    violations: int  # how many of them a disruption budget protects

    @property
    def harm(self) -> tuple[float, ...]:
        (rank, started), priorities = min(map(_importance, self.victims)), list(map(priority_of, self.victims))
        return self.violations, -rank, sum(found + 2**31 for found in priorities), len(priorities), -started


class Refusal(NamedTuple):
    why: str
    node: str = ""  # for which the pod stays nominated


def plan_preemption(choice: Choice) -> Plan | Refusal:
    """For a pod that fits nowhere."""
    if choice.pod["spec"].get("preemptionPolicy") == "Never":
        return Refusal("not eligible due to preemptionPolicy=Never.", choice.pod["status"].get("nominatedNodeName", ""))
    crowded = [name for name, objection in choice.objections.items() if not objection.is_final]
    nominated = choice.pod["status"].get("nominatedNodeName")
    if nominated in crowded and any(map(_is_giving_way, _lesser_pods(choice, nominated))):
        return Refusal("not eligible due to a terminating pod on the nominated node.", nominated)
    nodes, failures = choice.view.informer("nodes").objects, list[list[str]]()
    plans = filter(None, (_plan_on(choice, nodes[name], failures) for name in crowded))
    if best := min(islice(plans, _ENOUGH_NODES), key=lambda plan: plan.harm, default=None):
        return best
    return Refusal(summarize(failures, len(nodes), "Preemption is not helpful for scheduling"))


def _lesser_pods(choice: Choice, node: str) -> list[Object]:
    occupancy, priority = choice.view.occupancy, choice.demand.priority
    if min(occupancy.priorities, default=priority) >= priority:
        return []
    pods = choice.view.informer("pods").lookup(by_node, node)
    return [pod for pod in pods if priority_of(pod) < priority and pod["metadata"]["uid"] in occupancy.placed]


def _is_giving_way(pod: Object) -> bool:
    return is_leaving(pod) and dig(true_condition(pod, "DisruptionTarget"), "reason") == PREEMPTED


def _importance(pod: Object) -> tuple[int, float]:
    """The least is the most important."""
    started = pod["status"].get("startTime")
    return -priority_of(pod), parse_time(started) if started else _NOT_STARTED


def _plan_on(choice: Choice, node: Object, failures: list[list[str]]) -> Plan | None:
    """Take the lesser pods off the node in thought, then put back as many as can be: protected and dear ones first."""

    def objection() -> Objection | None:
        return Choice(choice.view, choice.pod, choice.demand, has_devices=bool(choice.devices)).objection(node)

    occupancy, lesser = choice.view.occupancy, sorted(_lesser_pods(choice, key_for(node)), key=_importance)
    protected, victims = _protected(choice.view.informer, lesser), []
    with occupancy.without(other["metadata"]["uid"] for other in lesser) as lifted:
        if remaining := objection() if lesser else Objection([_NO_VICTIMS], True):
            failures.append(remaining.reasons)
            return None
        for other in sorted(lesser, key=lambda other: key_for(other) not in protected):
            uid = other["metadata"]["uid"]
            occupancy.put(uid, *lifted[uid])
            if objection():
                occupancy.remove(uid)
                victims.append(other)
    return Plan(key_for(node), victims, len(protected.intersection(map(key_for, victims))))


def _protected(informer: InformerFactory, pods: list[Object]) -> set[str]:
    """Those that would break a disruption budget, if all of them went in this order."""
    spent: Counter[str] = Counter()
    protected = set()
    for pod in pods:
        for budget in informer("poddisruptionbudgets.policy").in_namespace(pod["metadata"]["namespace"]):
            if _covers(budget, pod):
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
