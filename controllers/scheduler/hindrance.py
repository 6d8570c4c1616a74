"""What kept a pod off every node, and so which changes are worth another try. Upstream calls these queueing hints."""

from collections.abc import Callable
from typing import NamedTuple

from ...registry.meta.objects import Object, labels_of
from ..nodes.placement import selects_node, taints_of, untolerated
from .census import Look, Term, selector_of
from .occupancy import Demand, allocatable

CORDON, TAINTS, SELECTOR, RESOURCES = "NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodeResourcesFit"
PORTS, DISKS, LIMITS, BINDING = "NodePorts", "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding"
SPREAD, COMPANY, DEVICES, FEATURES = "PodTopologySpread", "InterPodAffinity", "DynamicResources", "NodeDeclaredFeatures"
SHUNNED = "InterPodAffinity of other pods"

OF_STORAGE = frozenset({DISKS, LIMITS, BINDING})
OF_NEIGHBOURS = frozenset({PORTS, DISKS, LIMITS, SPREAD, COMPANY, SHUNNED})

_PASSES: dict[str, Callable[[Object, Object], bool]] = {
    CORDON: lambda spec, node: not node["spec"].get("unschedulable"),
    TAINTS: lambda spec, node: not untolerated(spec, taints_of(node)),
    SELECTOR: selects_node,
}
# Any new node may help with these, and so may a change in this part of one.
_READS: dict[str, Callable[[Object], object]] = {
    PORTS: lambda node: None,
    DISKS: lambda node: None,
    LIMITS: lambda node: None,  # upstream waits for its CSINode, which only a test would make here
    BINDING: labels_of,
    SHUNNED: labels_of,
    DEVICES: lambda node: (labels_of(node), node["status"].get("allocatable")),
    FEATURES: lambda node: node["status"].get("declaredFeatures"),
}


class Hindrance(NamedTuple):
    spec: Object
    demand: Demand
    filters: frozenset[str]  # for each node, the first that it failed

    def is_eased_by_node(self, old: Object | None, new: Object | None) -> bool:
        if SPREAD in self.filters and self._part_in_spreading(old) != self._part_in_spreading(new):
            return True
        return new is not None and any(self._node_eases(name, old, new) for name in self.filters)

    def _node_eases(self, name: str, old: Object | None, node: Object) -> bool:
        if passes := _PASSES.get(name):
            return passes(self.spec, node) and not (old and passes(self.spec, old))
        if reads := _READS.get(name):
            return old is None or reads(old) != reads(node)
        if name == COMPANY:
            return any(_changes_domain(term, old, node) for term in self.demand.terms if term.is_required)
        return name == RESOURCES and self._gains_room(old, node)

    def _gains_room(self, old: Object | None, node: Object) -> bool:
        amounts = self.demand.amounts
        offered = {name: allocatable(node, name) for name, amount in amounts.items() if amount}
        if any(room < amounts[name] for name, room in offered.items()):
            return False
        return old is None or any(room > allocatable(old, name) for name, room in offered.items())

    def _part_in_spreading(self, node: Object | None) -> object:
        if node is None:
            return None
        domains = [labels_of(node).get(rule["topologyKey"]) for rule in self._spread_rules()]
        return None if None in domains else (domains, taints_of(node), selects_node(self.spec, node))

    def _spread_rules(self) -> list[Object]:
        return [rule for rule in self.spec["topologySpreadConstraints"] if rule["whenUnsatisfiable"] == "DoNotSchedule"]

    def is_eased_by_pod(self, old: Demand | None, new: Demand | None) -> bool:
        """By one that has come to a node, changed there or left it."""
        if SPREAD in self.filters and self._counted_by(old) != self._counted_by(new):
            return True
        if COMPANY in self.filters and self._wanted_by(old) != self._wanted_by(new):
            return True
        return old is not None and any(
            self._is_in_the_way(name, old) and not (new and self._is_in_the_way(name, new)) for name in self.filters
        )

    def _counted_by(self, other: Demand | None) -> list[Object]:
        if other is None or other.look.namespace != self.demand.look.namespace:
            return []
        rules = ((rule, selector_of(rule.get("labelSelector"))) for rule in self._spread_rules())
        return [rule for rule, selector in rules if selector and selector.matches(dict(other.look.labels))]

    def _wanted_by(self, other: Demand | None) -> list[Term]:
        return _required_about(self.demand.terms, other.look, 1) if other else []

    def _is_in_the_way(self, name: str, other: Demand) -> bool:
        own = self.demand
        if name == PORTS:
            return any(port.clashes_with(taken) for port in own.ports for taken in other.ports)
        if name == DISKS:
            disks = {disk.identity for disk in own.disks}
            return any(disk.identity in disks for disk in other.disks) or not set(own.claims).isdisjoint(other.claims)
        if name == LIMITS:
            return bool(other.claims or other.disks)
        if name == COMPANY:
            return bool(_required_about(own.terms, other.look, -1))
        return name == SHUNNED and bool(_required_about(other.terms, own.look, -1))


def _changes_domain(term: Term, old: Object | None, node: Object) -> bool:
    """A node outside every domain is of no use for affinity, and is safe from anti-affinity."""
    domain = labels_of(node).get(term.key)
    if term.weight > 0:
        return domain is not None and (old is None or labels_of(old).get(term.key) != domain)
    return old is None or labels_of(old).get(term.key) not in (None, domain)


def _required_about(terms: tuple[Term, ...], look: Look, sign: int) -> list[Term]:
    """A term with a namespace selector is taken to cover any namespace."""
    return [
        term
        for term in terms
        if term.is_required
        and term.weight == sign
        and (term.namespace_selector is not None or look.namespace in term.namespaces)
        and term.selector is not None
        and term.selector.matches(dict(look.labels))
    ]
