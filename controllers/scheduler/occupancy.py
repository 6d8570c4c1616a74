"""What is on each node, summed up as pods come and go, so that placing a pod never reads all the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

import orjson

from ...registry.helpers.pod_resources import pod_requests
from ...registry.meta.objects import Object, controller_of, dig, labels_of
from ...registry.meta.quantity import Quantity
from ..nodes.placement import REQUIRED
from ..pods import lasting_containers
from ..runtime.owners import is_leaving

K = TypeVar("K")
ANY_ADDRESS = "0.0.0.0"


class Port(NamedTuple):
    number: int
    protocol: str
    address: str


class Look(NamedTuple):
    """All that affinity and spreading can tell about a pod. Replicas share one."""

    namespace: str
    labels: tuple[tuple[str, str], ...]
    is_leaving: bool


class Aversion(NamedTuple):
    namespace: str
    terms: bytes  # of required anti-affinity, as JSON


class Demand(NamedTuple):
    amounts: dict[str, int]  # in thousandths
    ports: tuple[Port, ...]
    owner: str
    priority: int
    look: Look
    aversion: Aversion | None

    @classmethod
    def of(cls, pod: Object) -> "Demand":
        namespace, owner = pod["metadata"]["namespace"], controller_of(pod)
        amounts = {"pods": 1000} | {name: amount.milli_value for name, amount in pod_requests(pod).items()}
        ports = tuple(
            Port(port["hostPort"], port["protocol"], port.get("hostIP", ANY_ADDRESS))
            for container in lasting_containers(pod)
            for port in container.get("ports", ())
            if "hostPort" in port
        )
        terms = dig(pod["spec"], "affinity", "podAntiAffinity", REQUIRED)
        look = Look(namespace, tuple(labels_of(pod).items()), is_leaving(pod))
        aversion = Aversion(namespace, orjson.dumps(terms)) if terms else None
        return cls(amounts, ports, owner["uid"] if owner else "", priority_of(pod), look, aversion)


def priority_of(pod: Object) -> int:
    return int(pod["spec"].get("priority", 0))


@dataclass(slots=True)
class Load:
    amounts: Counter[str] = field(default_factory=Counter)
    ports: Counter[Port] = field(default_factory=Counter)
    owners: Counter[str] = field(default_factory=Counter)


class Occupancy:
    def __init__(self) -> None:
        self.loads: defaultdict[str, Load] = defaultdict(Load)
        self.priorities: Counter[int] = Counter()
        # How many pods of each sort are on each node.
        self.looks: dict[Look, Counter[str]] = {}
        self.aversions: dict[Aversion, Counter[str]] = {}
        self._placed: dict[str, tuple[str, Demand]] = {}

    def put(self, uid: str, node: str, demand: Demand) -> None:
        self.remove(uid)
        self._placed[uid] = node, demand
        self._count(node, demand, 1)

    def remove(self, uid: str) -> tuple[str, Demand] | None:
        if placed := self._placed.pop(uid, None):
            self._count(*placed, -1)
        return placed

    def _count(self, node: str, demand: Demand, step: int) -> None:
        load = self.loads[node]
        for name, amount in demand.amounts.items():
            load.amounts[name] += step * amount
        for port in demand.ports:
            _adjust(load.ports, port, step)
        if demand.owner:
            _adjust(load.owners, demand.owner, step)
        _adjust(self.priorities, demand.priority, step)
        _adjust_on(self.looks, demand.look, node, step)
        if demand.aversion:
            _adjust_on(self.aversions, demand.aversion, node, step)


def _adjust(counts: Counter[K], key: K, step: int) -> None:
    counts[key] += step
    if not counts[key]:
        del counts[key]


def _adjust_on(counts: dict[K, Counter[str]], key: K, node: str, step: int) -> None:
    _adjust(counts.setdefault(key, Counter()), node, step)
    if not counts[key]:
        del counts[key]


def allocatable(node: Object, resource: str) -> int:
    return _thousandths(node["status"].get("allocatable", {}).get(resource, "0"))


@lru_cache
def _thousandths(text: str) -> int:
    return Quantity.parse(text).milli_value
