"""One attempt to place one pod: the nodes that it fits, the best of them, or the reasons why there is none."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice

from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import InformerFactory
from ..nodes.placement import PREFERRED, REQUIRED, matches_term, selects_node, taints_of, untolerated
from .claims import Claims
from .occupancy import ANY_ADDRESS, Demand, Load, Occupancy, Port, allocatable
from .topology import NO_COMPANY, NO_DOMAIN, Topology

_ENOUGH_NODES = 100  # as in a real scheduler, a large cluster is only sampled
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_NOT_NAMED = "node(s) didn't satisfy plugin(s) [NodeAffinity]"
_HOPELESS, _NO_VICTIMS = "Preemption is not helpful for scheduling", "No preemption victims found for incoming pod"


class Choice:
    def __init__(self, informer: InformerFactory, occupancy: Occupancy, pod: Object) -> None:
        self.demand = Demand.of(pod)
        self.claims = Claims(informer, pod)
        self._spec = pod["spec"]
        self._loads = occupancy.loads
        self._topology = Topology(informer, occupancy, pod, self.demand.look)
        self._named = _named_nodes(self._spec)
        self._reasons: Counter[str] = Counter()
        self.crowded: list[Object] = []  # nodes that it might fit if other pods were gone

    def best(self, nodes: Iterable[Object]) -> Object | None:
        fitting = [] if self.claims.obstacle else list(islice(filter(self._fits, nodes), _ENOUGH_NODES))
        if len(fitting) <= 1:
            return fitting[0] if fitting else None
        totals = [self._room(node) for node in fitting]
        for weight, measure in self._preferences():
            scores = [measure(node) for node in fitting]
            if span := max(scores) - min(scores):
                totals = [total + weight * score / span for total, score in zip(totals, scores, strict=True)]
        return fitting[totals.index(max(totals))]

    def explain(self, count: int) -> str:
        """After `best` has found nothing among this many nodes."""
        if not count:
            return "no nodes available to schedule pods"
        if self.claims.obstacle:
            return f"{_summary(count, self.claims.obstacle)} not found"  # so the real scheduler ends it
        crowded = len(self.crowded)
        prospects = _summary(count, _listed(Counter({_HOPELESS: count - crowded, _NO_VICTIMS: crowded})))
        if self._spec.get("preemptionPolicy") == "Never":
            prospects = "not eligible due to preemptionPolicy=Never."
        return f"{self.shortfall(count)} no new claims to deallocate, preemption: {prospects}"

    def shortfall(self, count: int) -> str:
        return _summary(count, _listed(self._reasons))

    def _fits(self, node: Object) -> bool:
        reasons, hopeless = self._objections(node)
        self._reasons.update(reasons)
        if reasons and not hopeless:
            self.crowded.append(node)
        return not reasons

    def _objections(self, node: Object) -> tuple[list[str], bool]:
        """Those of the first test that fails, and whether it would fail on the empty node too."""
        if fixed := self._fixed_obstacle(node):
            return [fixed], True
        load = self._load(node)
        if any(_clash(port, taken) for port in self.demand.ports for taken in load.ports):
            return ["node(s) didn't have free ports for the requested pod ports"], False
        wanted = self.demand.amounts
        if short := [name for name in wanted if wanted[name] > max(allocatable(node, name) - load.amounts[name], 0)]:
            reasons = ["Too many pods" if name == "pods" else f"Insufficient {name}" for name in short]
            return reasons, any(wanted[name] > allocatable(node, name) for name in short if name != "pods")
        if unreachable := self.claims.obstacle_on(node):
            return [unreachable], True
        misplaced = self._topology.obstacle(node)
        return [misplaced] if misplaced else [], misplaced in (NO_COMPANY, NO_DOMAIN)

    def _fixed_obstacle(self, node: Object) -> str:
        if self._named is not None and node["metadata"]["name"] not in self._named:
            return _NOT_NAMED
        if node["spec"].get("unschedulable") and untolerated(self._spec, [_CORDON]):
            return "node(s) were unschedulable"
        if untolerated(self._spec, taints_of(node)):
            return "node(s) had untolerated taint(s)"
        return "" if selects_node(self._spec, node) else "node(s) didn't match Pod's node affinity/selector"

    def _load(self, node: Object) -> Load:
        return self._loads[node["metadata"]["name"]]

    def _room(self, node: Object) -> float:
        """The share of the node that is free, from 0 to 1."""
        used = self._load(node).amounts
        return 1 - sum(used[name] / (allocatable(node, name) or 1) for name in ("cpu", "memory", "pods")) / 3

    def _preferences(self) -> list[tuple[int, Callable[[Object], float]]]:
        """With the default weights of the real scheduler's plugins."""
        liked = dig(self._spec, "affinity", "nodeAffinity", PREFERRED) or ()
        crowding = self._topology.crowding if "topologySpreadConstraints" in self._spec else self._siblings
        return [
            (-3, lambda node: len(untolerated(self._spec, taints_of(node), ("PreferNoSchedule",)))),
            (2, lambda node: sum(entry["weight"] for entry in liked if matches_term(entry["preference"], node))),
            (2, self._topology.attraction),
            (-2 if "topologySpreadConstraints" in self._spec else -1, crowding),
        ]

    def _siblings(self, node: Object) -> float:
        return self._load(node).owners[self.demand.owner]


def _named_nodes(spec: Object) -> set[str] | None:
    """The only nodes that the pod allows, if it names them, as the pods of a DaemonSet do."""
    names: set[str] = set()
    terms: list[Object] = dig(spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms") or [{}]
    for term in terms:
        listed = [rule["values"] for rule in term.get("matchFields", ()) if rule["operator"] == "In"]
        if not listed:
            return None
        names.update(listed[0])
    return names


def _clash(one: Port, other: Port) -> bool:
    return one[:2] == other[:2] and (one.address == other.address or ANY_ADDRESS in (one.address, other.address))


def _listed(reasons: Counter[str]) -> str:
    return ", ".join(sorted(f"{count} {reason}" for reason, count in reasons.items() if count))


def _summary(count: int, reasons: str) -> str:
    return f"0/{count} nodes are available: {reasons}."
