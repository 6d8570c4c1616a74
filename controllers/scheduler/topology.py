"""Where a pod may go in view of other pods: affinity, anti-affinity and spreading."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from ...registry.meta.objects import Object, dig, labels_of
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.rest.informer import InformerFactory
from ..nodes.placement import PREFERRED, REQUIRED, selects_node, taints_of, untolerated
from .occupancy import Look, Occupancy

_UNEVEN = "node(s) didn't match pod topology spread constraints"
NO_DOMAIN = f"{_UNEVEN} (missing required label)"
NO_COMPANY = "node(s) didn't match pod affinity rules"


class Tally(NamedTuple):
    """How many pods of interest there are in each domain, which is a value of one node label."""

    key: str
    counts: Counter[str]

    def at(self, node: Object) -> int:
        return self.counts[labels_of(node)[self.key]] if self.key in labels_of(node) else 0


class Topology:
    """Of one pod, at one moment."""

    def __init__(self, informer: InformerFactory, occupancy: Occupancy, pod: Object, look: Look) -> None:
        self._nodes, self._namespaces = informer("nodes").objects, informer("namespaces").objects
        self._occupancy, self._spec, self._look = occupancy, pod["spec"], look
        wanted = self._terms("podAffinity", REQUIRED)
        tests = [self._test(term, look.namespace) for term in wanted]
        self._company = [self._tally(term, lambda other: all(test(other) for test in tests)) for term in wanted]
        # The first of a group that wants to be together has to go somewhere.
        self._is_first = not any(tally.counts for tally in self._company) and all(test(look) for test in tests)
        self._avoided = [self._tally_term(term) for term in self._terms("podAntiAffinity", REQUIRED)]
        self._avoiding = list(self._objections())
        self._weighted = [
            (sign * entry["weight"], self._tally_term(entry["podAffinityTerm"]))
            for sign, kind in ((1, "podAffinity"), (-1, "podAntiAffinity"))
            for entry in self._terms(kind, PREFERRED)
        ]
        constraints = self._spec.get("topologySpreadConstraints", ())
        self._limits = [self._limit(rule) for rule in constraints if rule["whenUnsatisfiable"] == "DoNotSchedule"]
        self._leanings = [self._spread(rule) for rule in constraints if rule["whenUnsatisfiable"] != "DoNotSchedule"]

    def obstacle(self, node: Object) -> str:
        for tally, most in self._limits:
            if tally.key not in labels_of(node):
                return NO_DOMAIN
            if tally.at(node) > most:
                return _UNEVEN
        if not all(tally.at(node) or (self._is_first and tally.key in labels_of(node)) for tally in self._company):
            return NO_COMPANY
        if any(tally.at(node) for tally in self._avoided):
            return "node(s) didn't match pod anti-affinity rules"
        if any(tally.at(node) for tally in self._avoiding):
            return "node(s) didn't satisfy existing pods anti-affinity rules"
        return ""

    def attraction(self, node: Object) -> float:
        return sum(weight * tally.at(node) for weight, tally in self._weighted)

    def crowding(self, node: Object) -> float:
        return sum(tally.at(node) for tally in self._leanings)

    def _terms(self, kind: str, strength: str) -> list[Object]:
        return dig(self._spec, "affinity", kind, strength) or []

    def _test(self, term: Object, home: str) -> Callable[[Look], bool]:
        """Whether a term of a pod in the namespace `home` is about a pod."""
        selects, selects_namespace = _matcher(term.get("labelSelector")), _matcher(term.get("namespaceSelector"))
        names = term.get("namespaces") or (() if "namespaceSelector" in term else (home,))

        def in_scope(name: str) -> bool:
            return name in names or (name in self._namespaces and selects_namespace(labels_of(self._namespaces[name])))

        return lambda look: in_scope(look.namespace) and selects(dict(look.labels))

    def _tally_term(self, term: Object) -> Tally:
        return self._tally(term, self._test(term, self._look.namespace))

    def _tally(self, term: Object, test: Callable[[Look], bool]) -> Tally:
        return self._by_domain(term["topologyKey"], self._by_node(test))

    def _by_node(self, test: Callable[[Look], bool]) -> Counter[str]:
        total: Counter[str] = Counter()
        for look, counts in self._occupancy.looks.items():
            if test(look):
                total.update(counts)
        return total

    def _by_domain(self, key: str, by_node: dict[str, int]) -> Tally:
        counts: Counter[str] = Counter()
        for name, count in by_node.items():
            if name in self._nodes and key in labels_of(self._nodes[name]):
                counts[labels_of(self._nodes[name])[key]] += count
        return Tally(key, counts)

    def _objections(self) -> Iterator[Tally]:
        for aversion, by_node in self._occupancy.aversions.items():
            for term in orjson.loads(aversion.terms):
                if self._test(term, aversion.namespace)(self._look):
                    yield self._by_domain(term["topologyKey"], by_node)

    def _spread(self, rule: Object) -> Tally:
        """Every domain that counts is in it, the empty ones too."""
        selects = self._test(rule, self._look.namespace)
        alike = {pair for pair in self._look.labels if pair[0] in rule.get("matchLabelKeys", ())}
        by_node = self._by_node(lambda look: not look.is_leaving and selects(look) and alike.issubset(look.labels))
        eligible = (
            name
            for name, node in self._nodes.items()
            if (rule.get("nodeAffinityPolicy") == "Ignore" or selects_node(self._spec, node))
            and not (rule.get("nodeTaintsPolicy") == "Honor" and untolerated(self._spec, taints_of(node)))
        )
        return self._by_domain(rule["topologyKey"], {name: by_node[name] for name in eligible})

    def _limit(self, rule: Object) -> tuple[Tally, int]:
        """With the most that a domain may hold, if it is to take this pod."""
        tally = self._spread(rule)
        least = min(tally.counts.values()) if len(tally.counts) >= rule.get("minDomains", 1) else 0
        return tally, least + rule["maxSkew"] - self._test(rule, self._look.namespace)(self._look)


def _matcher(selector: Object | None) -> Callable[[dict[str, str]], bool]:
    if selector is not None:
        with suppress(SelectorError):
            return Selector.of(selector).matches
    return lambda _: False
