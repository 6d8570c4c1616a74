"""What pods use, and other metrics, as a test has set them. The latest rule that fits wins."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.objects import Object
from ...registry.meta.quantity import Quantity
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..pods import PodFilter, is_active, lasting_containers
from .series import Sample, Series

RESOURCES = ("cpu", "memory")
_LARGEST = Quantity.parse("1P")

# In thousandths, by container and resource. It has only the resources that were set for the pod.
PodUsage = dict[str, dict[str, int]]


class _Rule(NamedTuple):
    metric: str
    amount: int
    pods: PodFilter
    container: str | None = None
    is_shared: bool = False

    def fits(self, pod: Object) -> bool:
        return self.pods.matches(pod) and (self.container is None or self.container in _names(pod))


def _names(pod: Object) -> list[str]:
    return [container["name"] for container in lasting_containers(pod)]


def _thousandths(metric: str, value: str | float) -> int:
    try:
        amount = Quantity.parse(str(value))
    except ValueError:
        raise ValueError(f"{metric}: {value!r} is not a quantity such as 250m or 1Gi") from None
    if amount.sign < 0 or amount > _LARGEST:
        raise ValueError(f"{metric}: {value} is not from 0 to {_LARGEST}")
    return amount.milli_value


class Usage:
    def __init__(self, informer: InformerFactory, listeners: list[Callable[[], None]]) -> None:
        self.version = 0
        self.series = Series()
        self.listeners = listeners
        self._informer = informer
        self._of_resources: list[_Rule] = []
        self._defaults: list[_Rule] = []

    def set_default(self, amounts: Mapping[str, str | float]) -> None:
        """For every pod, beneath all rules, and also after `clear`. Raises ValueError."""
        if unknown := amounts.keys() - set(RESOURCES):
            raise ValueError(f"there is no usage of {min(unknown)!r}: write it as cpu=10m,memory=32Mi")
        every = PodFilter.parse(None, None, "")
        self._defaults = [_Rule(name, _thousandths(name, value), every) for name, value in amounts.items()]

    def set(self, amounts: dict[str, str | float | None], pods: PodFilter, container: str | None, total: bool) -> None:
        """Raises ValueError."""
        rules = [
            _Rule(name, _thousandths(name, value), pods, container, total)
            for name, value in amounts.items()
            if value is not None
        ]
        if not rules:
            raise ValueError("give the usage of cpu, memory or both")
        replaced = {(rule.metric, rule.pods, rule.container) for rule in rules}
        kept = (rule for rule in self._of_resources if (rule.metric, rule.pods, rule.container) not in replaced)
        self._of_resources = [*rules, *kept]
        self._changed()

    def set_metric(self, metric: str, value: str | float, subject: PodFilter, series: Mapping[str, str]) -> None:
        """Raises ValueError."""
        self.series.set(metric, subject, Sample(series, _thousandths(metric, value)))
        self._changed()

    def clear(self) -> None:
        self._of_resources, self.series = [], Series()
        self._changed()

    def _changed(self) -> None:
        self.version += 1
        for listener in self.listeners:
            listener()

    def of_pods(self, pods: Iterable[Object]) -> dict[str, PodUsage]:
        """By key, for those that run and that a rule is about."""
        sharers = Counter(
            rule
            for rule in self._of_resources
            if rule.is_shared
            for pod in self._informer("pods").all()
            if _serves(pod) and rule.fits(pod)
        )
        found = {key_for(pod): self._of_pod(pod, sharers) for pod in pods if pod["status"].get("phase") == "Running"}
        return {key: usage for key, usage in found.items() if any(usage.values())}

    def _of_pod(self, pod: Object, sharers: Counter[_Rule]) -> PodUsage:
        usage: PodUsage = {name: {} for name in _names(pod)}
        for rule in (*self._defaults, *reversed(self._of_resources)):
            if rule.fits(pod):
                for amounts in usage.values():
                    amounts[rule.metric] = amounts.get(rule.metric, 0) if rule.container else 0
                share = (rule.amount // sharers[rule] if _serves(pod) else 0) if rule.is_shared else rule.amount
                usage[rule.container or next(iter(usage))][rule.metric] = share
        return usage


def _serves(pod: Object) -> bool:
    return is_active(pod) and is_ready(pod)
