"""How many replicas one metric asks for. Amounts are in thousandths."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...registry.gocompat.text import plain
from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.objects import Object, condition_of, dig
from ...registry.meta.quantity import Quantity
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..pods import MAX_COUNT
from ..runtime.owners import is_leaving
from .errors import FetchError, NoMetric
from .requests import request_of
from .sources import Sources

_TOLERANCE = 0.1
_TARGET_FIELDS = {"Value": "value", "AverageValue": "averageValue"}
_WARM_UP_SECONDS, _FIRST_READINESS_SECONDS = 300, 30
_NO_PODS = "no pods returned by selector while calculating replica count"
_NONE_READY = "did not receive metrics for targeted pods (pods might be unready)"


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
    def __init__(self, sources: Sources, hpa: Object, scale: Object, now: float, features: Features) -> None:
        self._features = features
        self._tolerated = 1 - _tolerance(hpa, "scaleDown"), 1 + _tolerance(hpa, "scaleUp")
        self._sources, self._pods, self._now = sources, sources.pods.found, now
        self._replicas: int = scale["spec"].get("replicas", 0)
        self._running: int = scale["status"]["replicas"]

    async def propose(self, kind: str, source: Object) -> Proposal:
        """Raises NoMetric."""
        if kind == "Pods":
            return await self._for_pods(source["metric"], source["target"])
        if kind in ("Object", "External"):
            return await self._for_whole(source)
        try:
            return await self._for_resource(source["name"], source.get("container"), source["target"])
        except NoMetric as error:
            measure = "usage" if "averageValue" in source["target"] else "utilization"
            raise NoMetric(f"failed to get {source['name']} {measure}: {error}") from None

    def _is_close(self, ratio: float) -> bool:
        return self._tolerated[0] <= ratio <= self._tolerated[1]

    async def _for_resource(self, resource: str, container: str | None, target: Object) -> Proposal:
        try:
            values = await self._sources.of_resource(resource, container)
        except FetchError as error:
            raise NoMetric(f"unable to get metrics for resource {resource}: {error}") from None
        ready, unready, missing = self._sort_pods(values, is_cpu=resource == "cpu")
        if "averageValue" in target:
            return self._by_average(
                ready, unready, missing, _amount(target["averageValue"]), f"{resource} resource", resource
            )
        requests, percent = (
            {key_for(pod): request_of(pod, resource, container, self._features) for pod in self._pods},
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

    async def _for_pods(self, metric: Object, target: Object) -> Proposal:
        name = metric["name"]
        try:
            values = await self._sources.of_pods(name, _selector_of(metric))
        except FetchError as error:
            raise NoMetric(f"unable to get metric {name}: {error}") from None
        return self._by_average(*self._sort_pods(values), _amount(target["averageValue"]), f"pods metric {name}")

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
            raise NoMetric(_NONE_READY if self._pods else _NO_PODS)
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

    async def _for_whole(self, source: Object) -> Proposal:
        """One value for all pods, which is of an object or from outside the cluster."""
        metric, target, subject = source["metric"], source["target"], source.get("describedObject")
        field = (
            _TARGET_FIELDS.get(target["type"]) if subject else "averageValue" if "averageValue" in target else "value"
        )
        if field not in target:
            raise NoMetric("invalid object metric source: neither a value target nor an average value target was set")
        is_average = field == "averageValue"
        value = await (self._of_object(metric, subject, is_average) if subject else self._external(metric, is_average))
        about = f"external metric {metric['name']}({_printed(metric.get('selector'))})"
        if is_average:
            exact, running = value / _amount(target["averageValue"]), max(self._running, 1)
            replicas = running if self._is_close(exact / running) else math.ceil(exact)
            return Proposal(replicas, {"averageValue": _text(-(-value // running))}, about)
        ratio = value / _amount(target["value"])
        if not (self._pods or self._is_close(ratio)):
            raise NoMetric(f"unable to calculate ready pods: {_NO_PODS}")
        replicas = self._replicas if self._is_close(ratio) else math.ceil(ratio * sum(map(is_ready, self._pods)))
        about = f"{subject['kind']} metric {metric['name']}" if subject else about
        return Proposal(replicas, {"value": _text(value)}, about)

    async def _of_object(self, metric: Object, subject: Object, is_average: bool) -> int:
        name, where = metric["name"], f"{subject['kind']} on {self._sources.pods.namespace} {subject['name']}"
        try:
            return await self._sources.of_object(name, _selector_of(metric), subject)
        except FetchError as error:
            preface = f"failed to get {name} object metric: " if is_average else ""
            raise NoMetric(f"unable to get metric {name}: {where}/{error}", preface) from None

    async def _external(self, metric: Object, is_average: bool) -> int:
        name = metric["name"]
        try:
            return await self._sources.external(name, _selector_of(metric))
        except FetchError as error:
            which = f"{self._sources.pods.namespace}/{name}/{_printed(metric.get('selector'))}"
            called = f"{name} external metric" if is_average else f"external metric {name}"
            raise NoMetric(f"unable to get external metric {which}: {error}", f"failed to get {called}: ") from None


def _selector_of(metric: Object) -> Selector:
    try:
        return Selector.of(metric.get("selector") or {})
    except SelectorError as error:
        raise NoMetric(str(error)) from None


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
