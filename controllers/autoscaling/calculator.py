"""How many replicas one metric asks for. Amounts are in thousandths."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...registry.gocompat.text import plain
from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import is_ready
from ...registry.helpers.pod_resources import pod_requests
from ...registry.meta.objects import Object, condition_of, dig
from ...registry.meta.quantity import Quantity
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..pods import MAX_COUNT, lasting_containers
from ..runtime.owners import is_leaving
from .usage import Usage

_TOLERANCE = 0.1
_TARGET_FIELDS = {"Value": "value", "AverageValue": "averageValue"}
_WARM_UP_SECONDS, _FIRST_READINESS_SECONDS = 300, 30


class NoMetric(Exception):
    """A metric from which no count follows. The text is for the autoscaler's condition."""


class Proposal(NamedTuple):
    replicas: int
    current: Object  # a MetricValueStatus
    about: str


def _tolerance(hpa: Object, direction: str) -> float:
    text = dig(hpa, "spec", "behavior", direction, "tolerance")
    return _TOLERANCE if text is None else Quantity.parse(text).milli_value / 1000


def _amount(text: str) -> int:
    return Quantity.parse(text).milli_value


def _text(amount: int, resource: str = "") -> str:
    if resource == "memory" and amount % 1000 == 0:
        return str(Quantity.from_int(amount // 1000, "BinarySI"))
    return str(Quantity.from_milli(amount))


class Calculator:
    def __init__(
        self, usage: Usage, hpa: Object, scale: Object, pods: list[Object], now: float, features: Features
    ) -> None:
        self._features = features
        self._tolerated = 1 - _tolerance(hpa, "scaleDown"), 1 + _tolerance(hpa, "scaleUp")
        self._usage, self._pods, self._now = usage, pods, now
        self._namespace = scale["metadata"]["namespace"]
        self._replicas: int = scale["spec"].get("replicas", 0)
        self._running: int = scale["status"]["replicas"]

    def propose(self, kind: str, source: Object) -> Proposal:
        """Raises NoMetric."""
        if kind == "Pods":
            return self._for_pods(source["metric"]["name"], source["target"])
        if kind in ("Object", "External"):
            return self._for_whole(source)
        try:
            return self._for_resource(source["name"], source.get("container"), source["target"])
        except NoMetric as error:
            measure = "usage" if "averageValue" in source["target"] else "utilization"
            raise NoMetric(f"failed to get {source['name']} {measure}: {error}") from None

    def _is_close(self, ratio: float) -> bool:
        return self._tolerated[0] <= ratio <= self._tolerated[1]

    def _for_resource(self, resource: str, container: str | None, target: Object) -> Proposal:
        values = {}
        for key, usage in self._usage.of_pods(self._pods).items():
            if parts := [
                amounts[resource]
                for name, amounts in usage.items()
                if resource in amounts and container in (None, name)
            ]:
                values[key] = sum(parts)
        if not values:
            raise NoMetric(
                f"unable to get metrics for resource {resource}: no metrics returned from resource metrics API"
            )
        ready, unready, missing = self._sort_pods(values, is_cpu=resource == "cpu")
        if "averageValue" in target:
            return self._by_average(
                ready, unready, missing, _amount(target["averageValue"]), f"{resource} resource", resource
            )
        requests, percent = (
            {key_for(pod): _request(pod, resource, container, self._features) for pod in self._pods},
            target["averageUtilization"],
        )

        def utilization(found: dict[str, int]) -> int:
            if not (requested := sum(requests[key] for key in found)):
                raise NoMetric("no metrics returned matched known pods")
            return 100 * sum(found.values()) // requested

        assumed = {key: requests[key] * max(100, percent) // 100 for key in missing}
        replicas = self._count(ready, unready, assumed, lambda found: utilization(found) / percent)
        average = _text(sum(ready.values()) // len(ready), resource)
        current = {"averageValue": average, "averageUtilization": min(utilization(ready), MAX_COUNT)}
        about = f"{resource} {'container ' if container else ''}resource utilization (percentage of request)"
        return Proposal(replicas, current, about)

    def _for_pods(self, metric: str, target: Object) -> Proposal:
        found = ((key_for(pod), self._usage.of_pod_metric(metric, pod)) for pod in self._pods)
        values = {key: value for key, value in found if value is not None}
        if not values:
            raise NoMetric(f"unable to get metric {metric}: no metrics returned from custom metrics API")
        return self._by_average(*self._sort_pods(values), _amount(target["averageValue"]), f"pods metric {metric}")

    def _by_average(
        self, ready: dict[str, int], unready: list[str], missing: list[str], goal: int, about: str, resource: str = ""
    ) -> Proposal:
        replicas = self._count(
            ready, unready, dict.fromkeys(missing, goal), lambda found: sum(found.values()) // len(found) / goal
        )
        return Proposal(replicas, {"averageValue": _text(sum(ready.values()) // len(ready), resource)}, about)

    def _count(
        self,
        ready: dict[str, int],
        unready: list[str],
        missing: dict[str, int],
        ratio_of: Callable[[dict[str, int]], float],
    ) -> int:
        """Pods that tell nothing count against the change: as idle on the way up, else as `missing` has them."""
        first = ratio_of(ready)
        assumed = dict.fromkeys([*unready, *missing], 0) if first > 1 else missing if first < 1 else {}
        ratio = ratio_of(ready | assumed)
        replicas = math.ceil(ratio * (len(ready) + len(assumed)))
        backfires = (first - 1) * (ratio - 1) < 0 or (bool(assumed) and (ratio - 1) * (replicas - self._replicas) < 0)
        return self._replicas if self._is_close(ratio) or backfires else replicas

    def _sort_pods(
        self, values: dict[str, int], *, is_cpu: bool = False
    ) -> tuple[dict[str, int], list[str], list[str]]:
        """The values that count, the pods that are still starting, and those that have no value."""
        ready, unready, missing = {}, [], []
        for pod in self._pods:
            key, phase = key_for(pod), pod["status"].get("phase")
            if is_leaving(pod) or phase == "Failed":
                continue
            if phase == "Pending" or (is_cpu and key in values and self._is_starting(pod)):
                unready.append(key)
            elif key in values:
                ready[key] = values[key]
            else:
                missing.append(key)
        if not ready:
            raise NoMetric("did not receive metrics for targeted pods (pods might be unready)")
        return ready, unready, missing

    def _is_starting(self, pod: Object) -> bool:
        """It is not Ready, and is young or has never been."""
        if is_ready(pod):
            return False
        started, since = pod["status"].get("startTime"), dig(condition_of(pod, "Ready"), "lastTransitionTime")
        if not started or not since:
            return True
        start = parse_time(started)
        return self._now < start + _WARM_UP_SECONDS or parse_time(since) < start + _FIRST_READINESS_SECONDS

    def _for_whole(self, source: Object) -> Proposal:
        """One value for all pods, which is of an object or from outside the cluster."""
        metric, target, subject = source["metric"], source["target"], source.get("describedObject")
        field = (
            _TARGET_FIELDS.get(target["type"]) if subject else "averageValue" if "averageValue" in target else "value"
        )
        if field not in target:
            raise NoMetric("invalid object metric source: neither a value target nor an average value target was set")
        value = self._value_of(metric, subject)
        about = f"external metric {metric['name']}({_printed(metric.get('selector'))})"
        if field == "averageValue":
            exact, running = value / _amount(target["averageValue"]), max(self._running, 1)
            replicas = running if self._is_close(exact / running) else math.ceil(exact)
            return Proposal(replicas, {"averageValue": _text(-(-value // running))}, about)
        ratio = value / _amount(target["value"])
        replicas = self._replicas if self._is_close(ratio) else math.ceil(ratio * sum(map(is_ready, self._pods)))
        about = f"{subject['kind']} metric {metric['name']}" if subject else about
        return Proposal(replicas, {"value": _text(value)}, about)

    def _value_of(self, metric: Object, subject: Object | None) -> int:
        try:
            selector = Selector.of(metric.get("selector") or {})
        except SelectorError as error:
            raise NoMetric(str(error)) from None
        value = self._usage.of_series(metric["name"], self._namespace, subject["name"] if subject else "", selector)
        if value is None:
            api = "custom" if subject else "external"
            raise NoMetric(f"unable to get metric {metric['name']}: no metrics returned from {api} metrics API")
        return value


def _printed(selector: Object | None) -> str:
    """As Go prints a LabelSelector."""
    if selector is None:
        return "nil"
    labels = "".join(f"{key}: {value}," for key, value in sorted(selector.get("matchLabels", {}).items()))
    rules = "".join(
        f"LabelSelectorRequirement{{Key:{rule['key']},Operator:{rule['operator']},"
        f"Values:{plain(rule.get('values', []))},}},"
        for rule in selector.get("matchExpressions", ())
    )
    fields = f"MatchLabels:map[string]string{{{labels}}},MatchExpressions:[]LabelSelectorRequirement{{{rules}}},"
    return f"&LabelSelector{{{fields}}}"


def _request(pod: Object, resource: str, only: str | None, features: Features) -> int:
    name = pod["metadata"]["name"]
    if not only and dig(pod["spec"], "resources", "requests"):
        if amount := pod_requests(pod).get(resource):
            return amount.milli_value
        raise NoMetric(f"missing pod-level request for {resource} in Pod {name}")
    if only and features.since("1.35") and all(container["name"] != only for container in lasting_containers(pod)):
        raise NoMetric(f"container {only} not found in Pod {name}")
    total = 0
    for container in lasting_containers(pod):
        if only in (None, container["name"]):
            if (text := dig(container, "resources", "requests", resource)) is None:
                raise NoMetric(f"missing request for {resource} in container {container['name']} of Pod {name}")
            total += _amount(text)
    return total
