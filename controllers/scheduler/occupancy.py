"""What is on each node, summed up as pods come and go, so that placing a pod never reads all the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import orjson

from ...registry.helpers.pod_resources import pod_requests
from ...registry.meta.objects import Object, dig
from ...registry.meta.quantity import Quantity
from ..pods import lasting_containers
from ..volumes.matching import claims_of
from .census import Census, Look, Term, adjust, terms_of

ANY_ADDRESS = "0.0.0.0"
# What scores assume of a container that asks for nothing, in thousandths.
_ASSUMED = {"cpu": 100, "memory": 200 * 2**20 * 1000}

_METADATA_FIELDS = {"namespace", "labels", "deletionTimestamp"}
_POD_FIELDS = {"resources", "overhead", "priority", "affinity"}
_CONTAINER_FIELDS = {"resources", "ports", "restartPolicy"}
# Pods may share these, which only count against attach limits.
_SHARED_DISKS = {"azureDisk": ("diskURI",), "cinder": ("volumeID",), "portworxVolume": ("volumeID",)}
_DISK_NAMES = {
    **_SHARED_DISKS,
    "gcePersistentDisk": ("pdName",),
    "awsElasticBlockStore": ("volumeID",),
    "iscsi": ("iqn",),
    "rbd": ("pool", "image"),
}


class Port(NamedTuple):
    number: int
    protocol: str
    address: str

    def clashes_with(self, other: "Port") -> bool:
        addresses = {self.address, other.address}
        return self[:2] == other[:2] and (len(addresses) == 1 or ANY_ADDRESS in addresses)


class Disk(NamedTuple):
    """One that a pod names itself, without a claim."""

    identity: tuple[str, ...]
    is_shared: bool


class Demand(NamedTuple):
    amounts: dict[str, int]  # in thousandths
    assumed: dict[str, int]  # on top of those
    ports: tuple[Port, ...]
    claims: tuple[str, ...]
    disks: tuple[Disk, ...]
    priority: int
    look: Look
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, pod: Object, *, use_status: bool = False) -> "Demand":
        """Replicas share one, so never change it."""
        if use_status:
            return _demand_of(pod, use_status=True)
        return _shared_demand(orjson.dumps(_outline(pod)))


def _outline(pod: Object) -> Object:
    """All that `_demand_of` reads. It leaves out what tells replicas apart: names, and the token's volume."""
    meta, spec = pod["metadata"], pod["spec"]
    outline = {name: spec[name] for name in spec.keys() & _POD_FIELDS}
    for kind in spec.keys() & {"containers", "initContainers"}:
        outline[kind] = [{name: each[name] for name in each.keys() & _CONTAINER_FIELDS} for each in spec[kind]]
    identity = {name: meta[name] for name in meta.keys() & _METADATA_FIELDS}
    if volumes := [volume for volume in spec.get("volumes", ()) if "projected" not in volume]:
        outline["volumes"] = volumes
        identity["name"] = meta["name"] if any("ephemeral" in volume for volume in volumes) else ""
    return {"metadata": identity, "spec": outline}


@lru_cache(256)
def _shared_demand(outline: bytes) -> Demand:
    return _demand_of(orjson.loads(outline))


def _demand_of(pod: Object, *, use_status: bool = False) -> Demand:
    requests, containers = pod_requests(pod, use_status=use_status), lasting_containers(pod)
    amounts = {"pods": 1000} | {name: amount.milli_value for name, amount in requests.items()}
    asked = [dig(container, "resources", "requests") or () for container in containers]
    assumed = {name: amount * sum(name not in found for found in asked) for name, amount in _ASSUMED.items()}
    ports = tuple(
        Port(port["hostPort"], port["protocol"], port.get("hostIP", ANY_ADDRESS))
        for container in containers
        for port in container.get("ports", ())
        if "hostPort" in port
    )
    claims, disks = tuple(dict.fromkeys(claims_of(pod))), tuple(_disks_of(pod))
    return Demand(amounts, assumed, ports, claims, disks, priority_of(pod), Look.of(pod), tuple(terms_of(pod)))


def priority_of(pod: Object) -> int:
    return int(pod["spec"].get("priority", 0))


def _disks_of(pod: Object) -> Iterator[Disk]:
    for volume in pod["spec"].get("volumes", ()):
        for kind in volume.keys() & _DISK_NAMES.keys():
            source = volume[kind]
            is_shared = kind in _SHARED_DISKS or (source.get("readOnly", False) and kind != "awsElasticBlockStore")
            for monitor in source.get("monitors", ("",)):
                yield Disk((kind, monitor, *(source.get(name, "") for name in _DISK_NAMES[kind])), is_shared)


@dataclass(slots=True)
class Load:
    amounts: Counter[str] = field(default_factory=Counter)
    assumed: Counter[str] = field(default_factory=Counter)
    ports: Counter[Port] = field(default_factory=Counter)
    claims: Counter[str] = field(default_factory=Counter)
    disks: Counter[Disk] = field(default_factory=Counter)


class Occupancy:
    def __init__(self) -> None:
        self.loads: defaultdict[str, Load] = defaultdict(Load)
        self.priorities: Counter[int] = Counter()
        self.claims: Counter[str] = Counter()
        self.placed: dict[str, tuple[str, Demand]] = {}  # by the pod's uid
        self.census = Census(lambda: ((node, demand.look) for node, demand in self.placed.values()))

    def put(self, uid: str, node: str, demand: Demand) -> None:
        if self.placed.get(uid) != (node, demand):
            self.remove(uid)
            self.placed[uid] = node, demand
            self._count(node, demand, 1)

    def remove(self, uid: str) -> tuple[str, Demand] | None:
        if placed := self.placed.pop(uid, None):
            self._count(*placed, -1)
        return placed

    @contextmanager
    def without(self, uids: Iterable[str]) -> Iterator[dict[str, tuple[str, Demand]]]:
        """Take these pods off their nodes in thought. Never await inside it."""
        lifted = {uid: placed for uid in list(uids) if (placed := self.remove(uid))}
        try:
            yield lifted
        finally:
            for uid, placed in lifted.items():
                self.put(uid, *placed)

    def _count(self, node: str, demand: Demand, step: int) -> None:
        load = self.loads[node]
        for totals, amounts in ((load.amounts, demand.amounts), (load.assumed, demand.assumed)):
            for name, amount in amounts.items():
                totals[name] += step * amount
        for port in demand.ports:
            adjust(load.ports, port, step)
        for disk in demand.disks:
            adjust(load.disks, disk, step)
        for claim in demand.claims:
            adjust(load.claims, claim, step)
            adjust(self.claims, claim, step)
        adjust(self.priorities, demand.priority, step)
        self.census.count(node, demand.look, demand.terms, step)


def allocatable(node: Object, resource: str) -> int:
    return _thousandths(node["status"].get("allocatable", {}).get(resource, "0"))


@lru_cache
def _thousandths(text: str) -> int:
    return Quantity.parse(text).milli_value
