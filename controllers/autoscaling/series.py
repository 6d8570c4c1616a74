"""The values that a test has set for autoscalers' Pods, Object and External metrics. The latest that fits wins."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...registry.meta.objects import Object
from ...registry.meta.selectors import Selector
from ..pods import PodFilter


class Sample(NamedTuple):
    labels: Mapping[str, str]  # of its series
    amount: int  # in thousandths


class _Rule(NamedTuple):
    subject: PodFilter
    sample: Sample


class Series:
    def __init__(self) -> None:
        self._rules: dict[str, list[_Rule]] = {}  # by metric, the latest first

    @property
    def metrics(self) -> list[str]:
        return sorted(self._rules)

    def set(self, metric: str, subject: PodFilter, sample: Sample) -> None:
        earlier = self._rules.get(metric, ())
        kept = (rule for rule in earlier if (rule.subject, rule.sample.labels) != (subject, sample.labels))
        self._rules[metric] = [_Rule(subject, sample), *kept]

    def of_pod(self, metric: str, pod: Object, selector: Selector) -> list[Sample]:
        return _selected((sample for subject, sample in self._rules.get(metric, ()) if subject.matches(pod)), selector)

    def of_object(self, metric: str, namespace: str, name: str, selector: Selector) -> list[Sample]:
        """With no name, of the world outside the cluster."""
        return _selected(self._about(metric, namespace, name), selector)

    def _about(self, metric: str, namespace: str, name: str) -> Iterator[Sample]:
        """There are no pods for a rule's labels to choose, so they belong to its series."""
        for subject, sample in self._rules.get(metric, ()):
            if subject.namespace in (None, namespace) and fnmatchcase(name, subject.name or "*"):
                yield Sample({**subject.labels.exact(), **sample.labels}, sample.amount)


def total(samples: Iterable[Sample]) -> int:
    return sum(sample.amount for sample in samples)


def _selected(samples: Iterable[Sample], selector: Selector) -> list[Sample]:
    """The latest of each series. A value without labels fits any selector, and replaces all before it."""
    found: dict[frozenset[tuple[str, str]], Sample] = {}
    for sample in samples:
        if not sample.labels:
            return [*found.values()] or [sample]
        if selector.matches(sample.labels):
            found.setdefault(frozenset(sample.labels.items()), sample)
    return [*found.values()]
