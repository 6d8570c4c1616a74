"""How many pods of some sort are on each node, and which pods have a wish about them, without reading every pod."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ...registry.meta.objects import Object, dig, labels_of
from ...registry.meta.selectors import Selector, SelectorError
from ..nodes.placement import PREFERRED, REQUIRED
from ..runtime.owners import is_leaving
from ..runtime.selection import parse_selector

K = TypeVar("K")
T = TypeVar("T")
Label = tuple[str, str] | None  # None stands for any

_REMEMBERED = 32


class Look(NamedTuple):
    """All that affinity and spreading can tell about a pod. Replicas share one."""

    namespace: str
    labels: tuple[tuple[str, str], ...]
    is_leaving: bool

    @classmethod
    def of(cls, pod: Object) -> "Look":
        return cls(pod["metadata"]["namespace"], tuple(labels_of(pod).items()), is_leaving(pod))


class Query(NamedTuple):
    namespaces: frozenset[str]
    selector: Selector
    counts_leaving: bool = True

    def takes(self, look: Look) -> bool:
        in_scope = look.namespace in self.namespaces and (self.counts_leaving or not look.is_leaving)
        return in_scope and self.selector.matches(dict(look.labels))


class Term(NamedTuple):
    """One of a pod's wishes to be near other pods, or away from them."""

    key: str
    selector: Selector | None
    namespaces: frozenset[str]
    namespace_selector: Selector | None
    weight: int  # below 0 to be away from them
    is_required: bool


def terms_of(pod: Object) -> Iterator[Term]:
    home = pod["metadata"]["namespace"]
    for sign, kind in ((1, "podAffinity"), (-1, "podAntiAffinity")) if "affinity" in pod["spec"] else ():
        for term in dig(pod["spec"], "affinity", kind, REQUIRED) or ():
            yield _term(term, home, sign, is_required=True)
        for entry in dig(pod["spec"], "affinity", kind, PREFERRED) or ():
            yield _term(entry["podAffinityTerm"], home, sign * entry["weight"], is_required=False)


def _term(term: Object, home: str, weight: int, *, is_required: bool) -> Term:
    names = frozenset(term.get("namespaces") or (() if "namespaceSelector" in term else (home,)))
    selector, namespace_selector = (selector_of(term.get(name)) for name in ("labelSelector", "namespaceSelector"))
    return Term(term["topologyKey"], selector, names, namespace_selector, weight, is_required)


def selector_of(selector: Object | None) -> Selector | None:
    """None for one that selects nothing."""
    try:
        return None if selector is None else parse_selector(selector)
    except SelectorError:
        return None


class Census:
    def __init__(self, placed: Callable[[], Iterable[tuple[str, Look]]]) -> None:
        """Looks are counted only from the first query on, which begins with those that are `placed` by then."""
        self._placed = placed
        self._looks: dict[Look, Counter[str]] = {}
        self._by_label: dict[Label, set[Look]] = {}
        self._answers: OrderedDict[Query, Counter[str]] = OrderedDict()  # the latest, which are kept up
        self._terms: dict[Label, dict[Term, Counter[str]]] = {}  # by one label that they demand

    @property
    def has_terms(self) -> bool:
        return bool(self._terms)

    def count(self, node: str, look: Look, terms: Iterable[Term], step: int) -> None:
        if self._answers:
            self._count_look(node, look, step)
        for term in terms:
            label = next(iter(term.selector.exact().items()), None) if term.selector else None
            _adjust_under(self._terms.setdefault(label, {}), term, node, step)
            if not self._terms[label]:
                del self._terms[label]

    def _count_look(self, node: str, look: Look, step: int) -> None:
        for label in () if look in self._looks else (None, *look.labels):
            self._by_label.setdefault(label, set()).add(look)
        _adjust_under(self._looks, look, node, step)
        for label in () if look in self._looks else (None, *look.labels):
            self._by_label[label].remove(look)
            if not self._by_label[label]:
                del self._by_label[label]
        for query, by_node in self._answers.items():
            if query.takes(look):
                adjust(by_node, node, step)

    def by_node(self, query: Query) -> Counter[str]:
        """It is shared, so never change it."""
        for node, look in () if self._answers else self._placed():
            self._count_look(node, look, 1)
        if (total := self._answers.get(query)) is None:
            labels = (None, *query.selector.exact().items())
            self._answers[query] = total = Counter[str]()
            for look in filter(query.takes, min((self._by_label.get(label, ()) for label in labels), key=len)):
                total.update(self._looks[look])
            if len(self._answers) > _REMEMBERED:
                self._answers.popitem(last=False)
        self._answers.move_to_end(query)
        return total

    def terms_about(self, look: Look) -> Iterator[tuple[Term, Counter[str]]]:
        """Those that select these labels, in whatever namespace, each with the nodes of the pods that have it."""
        labels = dict(look.labels)
        for label in (None, *look.labels):
            for term, by_node in self._terms.get(label, {}).items():
                if term.selector is not None and term.selector.matches(labels):
                    yield term, by_node


def adjust(counts: Counter[K], key: K, step: int) -> None:
    counts[key] += step
    if not counts[key]:
        del counts[key]


def _adjust_under(counts: dict[T, Counter[K]], group: T, key: K, step: int) -> None:
    if group not in counts:
        counts[group] = Counter()
    adjust(counts[group], key, step)
    if not counts[group]:
        del counts[group]
