"""The order in which a workload gives up its pods."""

import heapq
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cmp_to_key
from typing import NamedTuple

from ...registry.gocompat.text import parse_int
from ...registry.gocompat.times import parse_time
from ...registry.helpers.containers import is_sidecar
from ...registry.meta.objects import Object, annotations_of
from ..runtime.conditions import true_condition

_PHASE_RANKS = {"Unknown": 1, "Running": 2}
_COST = "controller.kubernetes.io/pod-deletion-cost"


class Standing(NamedTuple):
    """In each of the first five, the lesser pod goes first."""

    progress: tuple[bool, int, bool]  # whether it has a node, its phase, whether it is Ready
    cost: int
    readiness: float  # the negative of when it became Ready
    steadiness: tuple[int, int]  # the negatives of the restarts of its containers, and of its sidecars
    seniority: float  # the negative of when it was made
    node: str
    pod: Object


def standing_of(pod: Object) -> Standing:
    node, ready = pod["spec"].get("nodeName", ""), true_condition(pod, "Ready")
    since = ready and ready.get("lastTransitionTime")
    return Standing(
        (bool(node), _PHASE_RANKS.get(pod["status"].get("phase"), 0), ready is not None),
        _cost(pod),
        -parse_time(since) if since else -math.inf,
        _steadiness(pod),
        -parse_time(pod["metadata"]["creationTimestamp"]),
        node,
        pod,
    )


def _cost(pod: Object) -> int:
    with suppress(ValueError):
        return parse_int(annotations_of(pod).get(_COST, "0"))
    return 0


def _steadiness(pod: Object) -> tuple[int, int]:
    names = {container["name"] for container in pod["spec"].get("initContainers", ()) if is_sidecar(container)}
    sidecars = [status for status in pod["status"].get("initContainerStatuses", ()) if status["name"] in names]
    return -_most_restarts(pod["status"].get("containerStatuses", ())), -_most_restarts(sidecars)


def _most_restarts(statuses: Iterable[Object]) -> int:
    return max((status["restartCount"] for status in statuses), default=0)


def least_advanced_first(pods: Iterable[Object]) -> list[Object]:
    """A Job's order, which knows neither costs nor nodes."""
    ranked = sorted(map(standing_of, pods), key=lambda s: (s.progress, s.readiness, s.steadiness, s.seniority))
    return [standing.pod for standing in ranked]


def most_expendable(standings: list[Standing], count: int, crowds: Mapping[str, int], now: float) -> list[Object]:
    """A ReplicaSet's order. `crowds` has the number of related pods on each node."""

    def by_age(one: Standing, other: Standing, first: float, second: float) -> int:
        """Ages within the same power of two nanoseconds count as equal, and then chance decides."""
        if first == second:
            return 0
        ours, theirs = (
            (_magnitude(now + time), s.pod["metadata"]["uid"]) for s, time in ((one, first), (other, second))
        )
        return _sign(ours, theirs)

    def compare(one: Standing, other: Standing) -> int:
        return (
            _sign((one.progress, one.cost, -crowds[one.node]), (other.progress, other.cost, -crowds[other.node]))
            or by_age(one, other, one.readiness, other.readiness)
            or _sign(one.steadiness, other.steadiness)
            or by_age(one, other, one.seniority, other.seniority)
        )

    return [standing.pod for standing in heapq.nsmallest(count, standings, key=cmp_to_key(compare))]


def _magnitude(seconds: float) -> int:
    return int(seconds * 1e9).bit_length() if seconds > 0 else 0


def _sign(one: tuple[object, ...], other: tuple[object, ...]) -> int:
    return 0 if one == other else -1 if one < other else 1
