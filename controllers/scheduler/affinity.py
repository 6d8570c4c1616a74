"""Where a pod may and would like to go, by its own affinity to other pods and by theirs to it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ...registry.meta.objects import Object, labels_of
from ...registry.meta.selectors import Selector
from ...registry.rest.informer import InformerFactory
from .census import Census, Query, Term
from .occupancy import Demand

NO_COMPANY = "node(s) didn't match pod affinity rules"
UNWELCOME = "node(s) didn't satisfy existing pods anti-affinity rules"


class Tally(NamedTuple):
    """How many pods of interest there are in each domain, which is a value of one node label."""

    key: str
    counts: Counter[str]

    @classmethod
    def of(cls, key: str, by_node: Mapping[str, int], nodes: Mapping[str, Object]) -> "Tally":
        counts: Counter[str] = Counter()
        for name, count in by_node.items():
            if name in nodes and key in (labels := labels_of(nodes[name])):
                counts[labels[key]] += count
        return cls(key, counts)

    def at(self, node: Object) -> int:
        return self.counts[labels_of(node)[self.key]] if self.key in labels_of(node) else 0


class Affinity:
    """Of one pod, at one moment."""

    def __init__(self, informer: InformerFactory, census: Census, demand: Demand) -> None:
        self._nodes, self._namespaces = informer("nodes").objects, informer("namespaces").objects
        self._census, self._own = census, demand.terms
        about = census.terms_about(demand.look)
        self._others = [(term, by_node) for term, by_node in about if self._covers(term, demand.look.namespace)]
        wanted = [term for term in self._own if term.is_required and term.weight > 0]
        self._company = [self._tally(term.key, *wanted) for term in wanted]
        # The first of a group that wants to be together has to go somewhere.
        is_alone = bool(wanted) and not any(tally.counts for tally in self._company)
        self._is_first = is_alone and self._query(*wanted).takes(demand.look)
        self._avoided = [self._tally(term.key, term) for term in self._own if _is_aversion(term)]
        self._avoiding = [Tally.of(term.key, at, self._nodes) for term, at in self._others if _is_aversion(term)]

    def obstacle(self, node: Object) -> str:
        if not all(tally.at(node) or (self._is_first and tally.key in labels_of(node)) for tally in self._company):
            return NO_COMPANY
        if any(tally.at(node) for tally in self._avoided):
            return "node(s) didn't match pod anti-affinity rules"
        if any(tally.at(node) for tally in self._avoiding):
            return UNWELCOME
        return ""

    def scores(self, nodes: list[Object]) -> list[int]:
        own = [(term.weight, self._tally(term.key, term)) for term in self._own if not term.is_required]
        others = [(t.weight, Tally.of(t.key, at, self._nodes)) for t, at in self._others if not _is_aversion(t)]
        if not own and not others:
            return []
        sums = [sum(weight * tally.at(node) for weight, tally in (*own, *others)) for node in nodes]
        least, span = min(sums), max(sums) - min(sums)
        return [100 * (total - least) // span for total in sums] if span else []

    def _tally(self, key: str, *terms: Term) -> Tally:
        return Tally.of(key, self._census.by_node(self._query(*terms)), self._nodes)

    def _query(self, *terms: Term) -> Query:
        """For the pods that all of these terms are about."""
        requirements = tuple(found for term in terms if term.selector for found in term.selector.requirements)
        return Query(frozenset.intersection(*map(self._scope, terms)), Selector(requirements))

    def _scope(self, term: Term) -> frozenset[str]:
        if term.selector is None:
            return frozenset()
        selected = () if term.namespace_selector is None else self._namespaces
        return term.namespaces.union(name for name in selected if self._covers(term, name))

    def _covers(self, term: Term, name: str) -> bool:
        selector, namespace = term.namespace_selector, self._namespaces.get(name)
        is_selected = selector is not None and namespace is not None and selector.matches(labels_of(namespace))
        return is_selected or name in term.namespaces


def _is_aversion(term: Term) -> bool:
    return term.is_required and term.weight < 0
