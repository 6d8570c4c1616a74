"""One attempt to place one pod: the nodes that it fits, the best of them, or the reasons why there is none."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ...registry.helpers.declared_features import RESTART_ALL, may_restart_all, undeclared
from ...registry.meta.clock import Clock
from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..nodes.placement import REQUIRED, selects_node, taints_of, untolerated
from ..volumes.free_volumes import FreeVolumes
from . import hindrance, scores
from .affinity import NO_COMPANY, UNWELCOME, Affinity
from .claims import Claims
from .hindrance import Hindrance
from .occupancy import Demand, Occupancy, allocatable
from .spreading import NO_DOMAIN, Kinship, Spreading
from .volume_limits import TOO_MANY, volume_conflict

if TYPE_CHECKING:
    from .devices import Devices

_ENOUGH_NODES = 100  # as in a real scheduler, a large cluster is only sampled
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_LACKS_FEATURES = "node(s) didn't match Pod's required features"
_NOT_NAMED = "node(s) didn't satisfy plugin(s) [NodeAffinity]"


class View(NamedTuple):
    """What the scheduler knows of the cluster."""

    informer: InformerFactory
    occupancy: Occupancy
    free_volumes: FreeVolumes
    kinship: Kinship
    features: Features
    clock: Clock


class Objection(NamedTuple):
    """The reasons of the first filter that fails."""

    reasons: list[str]
    is_final: bool  # the pod would not fit the empty node either
    filter: str = ""  # as a Hindrance knows it


class Choice:
    def __init__(self, view: View, pod: Object, demand: Demand, *, has_devices: bool) -> None:
        self.view, self.pod, self.demand = view, pod, demand
        self.claims = Claims(view.informer, view.free_volumes, pod if demand.claims else None)
        self.devices = _devices_of(view, pod) if has_devices else None
        self.objections: dict[str, Objection] = {}  # by node
        self._spec = pod["spec"]
        self._features = [RESTART_ALL] if may_restart_all(self._spec) else []
        self._named = _named_nodes(self._spec) if "affinity" in self._spec else None
        self.obstacle = "pod affinity terms conflict" if self._named == set() else self.claims.obstacle  # on any node
        self.obstacle = self.obstacle or (self.devices.obstacle if self.devices else "")
        census = view.occupancy.census
        self._spreading = Spreading(view.informer, census, self._spec, demand.look)
        self._affinity = Affinity(view.informer, census, demand) if demand.terms or census.has_terms else None

    def best(self, nodes: Iterable[Object], favourite: str = "") -> Object | None:
        """Of equals, the first. No other is looked at if the favourite fits."""
        known = self.view.informer("nodes").objects
        if self.obstacle:
            return None
        if favourite in known and self._fits(known[favourite]):
            return known[favourite]
        if self._named is not None:
            nodes = (known[name] for name in sorted(self._named) if name in known)
        fitting = list(islice(filter(self._fits, nodes), _ENOUGH_NODES))
        if len(fitting) <= 1:
            return fitting[0] if fitting else None
        columns = [[weight * score for score in column] for weight, column in self._scores(fitting) if column]
        totals = list(map(sum, zip(*columns, strict=True)))
        return fitting[totals.index(max(totals))]

    def shortfall(self) -> str:
        """After `best` has found nothing."""
        count = len(self.view.informer("nodes").objects)
        if self.obstacle:
            return f"0/{count} nodes are available: {self.obstacle}."
        return summarize([objection.reasons for objection in self.objections.values()], count, _NOT_NAMED)

    def hindrance(self) -> Hindrance | None:
        """After `best` has found nothing. None if any change may help."""
        filters = {objection.filter for objection in self.objections.values()}
        if self.claims.obstacle:
            filters.add(hindrance.BINDING)
        elif self.devices and self.devices.obstacle:
            filters.add(hindrance.DEVICES)
        elif len(self.objections) < len(self.view.informer("nodes").objects):  # it names its nodes
            filters.add(hindrance.SELECTOR)
        if not filters or (self.devices and hindrance.RESOURCES in filters):  # devices may stand for resources
            return None
        return Hindrance(self._spec, self.demand, frozenset(filters))

    def _fits(self, node: Object) -> bool:
        if objection := self.objection(node):
            self.objections[node["metadata"]["name"]] = objection
        return objection is None

    def objection(self, node: Object) -> Objection | None:
        name, wanted = node["metadata"]["name"], self.demand.amounts
        load = self.view.occupancy.loads[name]
        if self.devices:
            wanted = {each: amount for each, amount in wanted.items() if not self.devices.stand_for(each, node)}
        if fixed := self._fixed_objection(node):
            return fixed
        if load.ports and any(port.clashes_with(taken) for port in self.demand.ports for taken in load.ports):
            return Objection(["node(s) didn't have free ports for the requested pod ports"], False, hindrance.PORTS)
        if short := [each for each in wanted if wanted[each] > max(allocatable(node, each) - load.amounts[each], 0)]:
            reasons = ["Too many pods" if each == "pods" else f"Insufficient {each}" for each in short]
            is_final = any(wanted[each] > allocatable(node, each) for each in short if each != "pods")
            return Objection(reasons, is_final, hindrance.RESOURCES)
        if (self.demand.claims or self.demand.disks) and (of_volumes := self._volume_objection(node)):
            return of_volumes
        if uneven := self._spreading.obstacle(node):
            return Objection([uneven], uneven == NO_DOMAIN, hindrance.SPREAD)
        if self._affinity and (misplaced := self._affinity.obstacle(node)):
            whose = hindrance.SHUNNED if misplaced == UNWELCOME else hindrance.COMPANY
            return Objection([misplaced], misplaced == NO_COMPANY, whose)
        if self.devices and (lack := self.devices.obstacle_on(node)):
            return Objection([lack], True, hindrance.DEVICES)
        if self._features and undeclared(node, self._features):
            return Objection([_LACKS_FEATURES], True, hindrance.FEATURES)
        return None

    def _volume_objection(self, node: Object) -> Objection | None:
        view = self.view
        if conflict := volume_conflict(view.informer, view.features, view.occupancy, self.demand, key_for(node)):
            return Objection([conflict], False, hindrance.LIMITS if conflict == TOO_MANY else hindrance.DISKS)
        unreachable = self.demand.claims and self.claims.obstacles_on(node)
        return Objection(unreachable, True, hindrance.BINDING) if unreachable else None

    def _fixed_objection(self, node: Object) -> Objection | None:
        if node["spec"].get("unschedulable") and untolerated(self._spec, [_CORDON]):
            return Objection(["node(s) were unschedulable"], True, hindrance.CORDON)
        if "taints" in node["spec"] and untolerated(self._spec, taints_of(node)):
            return Objection(["node(s) had untolerated taint(s)"], True, hindrance.TAINTS)
        if not selects_node(self._spec, node):
            return Objection(["node(s) didn't match Pod's node affinity/selector"], True, hindrance.SELECTOR)
        return None

    def _scores(self, nodes: list[Object]) -> list[tuple[int, list[int]]]:
        """With the default weights of the real scheduler's plugins."""
        loads, images = self.view.occupancy.loads, self.view.informer("nodes").derived(scores.image_spread)
        return [
            (3, scores.taint_toleration(self._spec, nodes)),
            (2, scores.node_affinity(self._spec, nodes)),
            (2, self._spreading.scores(nodes, self.view.kinship.of(self.pod))),
            (2, self._affinity.scores(nodes) if self._affinity else []),
            (2, self.devices.scores(nodes) if self.devices else []),
            (1, scores.least_allocated(self.demand, loads, nodes)),
            (1, scores.balanced_allocation(self.demand, loads, nodes)),
            (1, scores.image_locality(self._spec, images, nodes)),
        ]


def summarize(reasons_by_node: list[list[str]], count: int, otherwise: str) -> str:
    """Why none of `count` nodes will do. `otherwise` is the reason of those that were not looked at."""
    counts = Counter(reason for reasons in reasons_by_node for reason in reasons)
    counts[otherwise] += count - len(reasons_by_node)
    listed = ", ".join(sorted(f"{number} {reason}" for reason, number in counts.items() if number))
    return f"0/{count} nodes are available: {listed}."


def _devices_of(view: View, pod: Object) -> "Devices":
    from .devices import Devices

    return Devices(view.informer, view.features, view.clock, pod)


def _named_nodes(spec: Object) -> set[str] | None:
    """The only nodes that the pod allows, if it names them, as the pods of a DaemonSet do."""
    names: set[str] = set()
    terms: list[Object] = dig(spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms") or [{}]
    for term in terms:
        listed = [set(rule["values"]) for rule in term.get("matchFields", ()) if rule["operator"] == "In"]
        if not listed:
            return None
        names.update(set.intersection(*listed))
    return names
