"""Where a pod may and would like to go, so that its sort is spread evenly."""

import math
from collections import Counter
from collections.abc import Iterable

from ...registry.meta.objects import Object, controller_of, dig, labels_of
from ...registry.meta.selectors import EVERYTHING, Selector
from ...registry.rest.informer import InformerFactory
from ..nodes.placement import selects_node, taints_of, untolerated
from ..runtime.selection import Selectors
from .affinity import Tally
from .census import Census, Look, Query, selector_of

_UNEVEN = "node(s) didn't match pod topology spread constraints"
NO_DOMAIN = f"{_UNEVEN} (missing required label)"

_HOST = "kubernetes.io/hostname"
_DEFAULT_RULES: list[Object] = [
    {"topologyKey": _HOST, "maxSkew": 3},
    {"topologyKey": "topology.kubernetes.io/zone", "maxSkew": 5},
]
_OWNERS = {
    ("v1", "ReplicationController"): "replicationcontrollers",
    ("apps/v1", "ReplicaSet"): "replicasets.apps",
    ("apps/v1", "StatefulSet"): "statefulsets.apps",
}


class Spreading:
    """Of one pod, at one moment."""

    def __init__(self, informer: InformerFactory, census: Census, spec: Object, look: Look) -> None:
        self._nodes, self._census = informer("nodes").objects, census
        self._spec, self._look = spec, look
        self._rules: list[Object] = self._spec.get("topologySpreadConstraints", [])
        binding = [rule for rule in self._rules if rule["whenUnsatisfiable"] == "DoNotSchedule"]
        self._limits = [self._limit(rule, _keys(binding)) for rule in binding]

    def obstacle(self, node: Object) -> str:
        for tally, most in self._limits:
            if tally.key not in labels_of(node):
                return NO_DOMAIN
            if tally.at(node) > most:
                return _UNEVEN
        return ""

    def scores(self, nodes: list[Object], kin: Selector) -> list[int]:
        """A pod without constraints is spread among its `kin`."""
        soft = [rule for rule in self._rules if rule["whenUnsatisfiable"] == "ScheduleAnyway"]
        rules = [(rule, self._query(rule)) for rule in soft]
        if kin and not self._rules:
            rules = [(rule, Query(frozenset([self._look.namespace]), kin, False)) for rule in _DEFAULT_RULES]
        needed = _keys(soft)
        rated = [node for node in nodes if needed <= labels_of(node).keys()] if rules else []
        if not rated:
            return []
        columns = [self._crowding(rule, query, rated, needed) for rule, query in rules]
        sums = {node["metadata"]["name"]: int(sum(row) + 0.5) for node, *row in zip(rated, *columns, strict=True)}
        least, most = min(sums.values()), max(sums.values())
        scores = {name: 100 * (most + least - total) // most if most else 100 for name, total in sums.items()}
        return [scores.get(node["metadata"]["name"], 0) for node in nodes]

    def _crowding(self, rule: Object, query: Query, nodes: list[Object], needed: set[str]) -> list[float]:
        key, by_node = rule["topologyKey"], self._census.by_node(query)
        domains = [labels_of(node).get(key) for node in nodes]
        if key == _HOST:
            counts, size = [by_node[node["metadata"]["name"]] for node in nodes], len(nodes)
        else:
            tally = self._tally(rule, by_node, by_node if any(domains) else (), needed)
            counts, size = [tally.counts[domain or ""] for domain in domains], len(set(domains))
        weight, base = math.log(size + 2), rule["maxSkew"] - 1
        return [0 if domain is None else count * weight + base for count, domain in zip(counts, domains, strict=True)]

    def _limit(self, rule: Object, needed: set[str]) -> tuple[Tally, int]:
        """With the most that a domain may hold, if it is to take this pod."""
        query = self._query(rule)
        tally = self._tally(rule, self._census.by_node(query), self._nodes, needed)
        least = min(tally.counts.values()) if len(tally.counts) >= rule.get("minDomains", 1) else 0
        return tally, least + rule["maxSkew"] - query.takes(self._look)

    def _query(self, rule: Object) -> Query:
        selector = selector_of(rule.get("labelSelector"))
        alike = Selector.of_labels(
            {key: value for key, value in self._look.labels if key in rule.get("matchLabelKeys", ())}
        )
        whole = EVERYTHING if selector is None else Selector(selector.requirements + alike.requirements)
        return Query(frozenset([self._look.namespace] if whole else ()), whole, False)  # an empty one counts none

    def _tally(self, rule: Object, by_node: Counter[str], names: Iterable[str], needed: set[str]) -> Tally:
        eligible = (name for name in names if name in self._nodes and self._counts(rule, self._nodes[name], needed))
        return Tally.of(rule["topologyKey"], {name: by_node[name] for name in eligible}, self._nodes)

    def _counts(self, rule: Object, node: Object, needed: set[str]) -> bool:
        return (
            needed <= labels_of(node).keys()
            and (rule.get("nodeAffinityPolicy") == "Ignore" or selects_node(self._spec, node))
            and not (rule.get("nodeTaintsPolicy") == "Honor" and untolerated(self._spec, taints_of(node)))
        )


def _keys(rules: list[Object]) -> set[str]:
    return {rule["topologyKey"] for rule in rules}


class Kinship:
    """Which pods count as a pod's own sort: those of the same Services and the same workload."""

    def __init__(self, informer: InformerFactory) -> None:
        self._informer = informer
        self._services = Selectors(informer("services"), _service_selector)

    def of(self, pod: Object) -> Selector:
        selectors = [*map(_service_selector, self._services.taking(pod)), self._owner_selector(pod)]
        return Selector(tuple(dict.fromkeys(term for found in selectors if found for term in found.requirements)))

    def _owner_selector(self, pod: Object) -> Selector | None:
        owner = controller_of(pod)
        if owner is None or (resource := _OWNERS.get((owner["apiVersion"], owner["kind"]))) is None:
            return None
        selector = dig(self._informer(resource).get(pod["metadata"]["namespace"], owner["name"]), "spec", "selector")
        return Selector.of_labels(selector) if owner["apiVersion"] == "v1" else selector_of(selector)


def _service_selector(service: Object) -> Selector | None:
    return Selector.of_labels(service["spec"].get("selector")) or None
