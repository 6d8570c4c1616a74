"""The nodes that a cluster is given at its start."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cache
from typing import TYPE_CHECKING

from ...registry.assembly import Registry
from ...registry.bootstrap.placeholder import NOW
from ...registry.catalog.settings import SettingError
from ...registry.helpers.declared_features import declared_by_kubelet
from ...registry.meta.addresses import Network
from ...registry.meta.objects import Object
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.client import Client
from ...registry.versions.features import Features
from ...registry.versions.releases import RELEASES

if TYPE_CHECKING:
    from .heartbeats import Heartbeats

KUBELET = User("system:node:kubesim", groups=("system:nodes", AUTHENTICATED))
MAX_NODES = 5000
TTL = "node.alpha.kubernetes.io/ttl"

_RANGES_UPWARD = 12 * 256  # from 10.244.0.0 to the end of 10.0.0.0/8. The rest go downward.
_DECLARED = "declaredFeatures"
_RUNTIME = "kubesim://"
_TTL_STEPS = {100: 0, 500: 15, 1000: 30, 2000: 60}  # the most nodes, and the seconds
_ROOM = {"cpu": "32", "ephemeral-storage": "1Ti", "memory": "128Gi", "pods": "1k"}
_CONDITIONS = (
    ("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
)


async def add_nodes(registry: Registry, count: int) -> None:
    """Those of `node-0` and onward that the cluster does not have yet."""
    if not 0 <= count <= MAX_NODES:
        raise SettingError(f"the number of nodes must be from 0 to {MAX_NODES}, and not {count}")
    names = [_name(number, registry.settings.profile) for number in range(count)]
    missing = [(number, name) for number, name in enumerate(names) if not registry.log.get("nodes", name)]
    if registry.fresh:
        nodes = (node_named(*node, registry, NOW, count) for node in missing)
        await registry.plant(nodes, "kubelet", (*missing, *registry.service_ranges), {})
        return
    client = Client(registry.catalog, KUBELET, "kubelet")
    for node in missing:
        await client.create("nodes", node_named(*node, registry, registry.clock.timestamp(), count))
    versions, declared = _versions(registry.features.version), _declared(registry.features).get(_DECLARED)
    for name, stored in list(registry.informer("nodes").objects.items()):
        runtime = stored["status"]["nodeInfo"]["containerRuntimeVersion"]
        is_outdated = runtime != versions["containerRuntimeVersion"] or stored["status"].get(_DECLARED) != declared
        if runtime.startswith(_RUNTIME) and is_outdated:  # after an upgrade, or with other gates
            status = {"nodeInfo": versions} | (
                {_DECLARED: declared} if declared or _DECLARED in stored["status"] else {}
            )
            await client.patch("nodes", "", name, {"status": status}, subresource="status")


def _declared(features: Features) -> Object:
    return {_DECLARED: names} if (names := declared_by_kubelet(features)) else {}


def _versions(version: str) -> Object:
    return {"containerRuntimeVersion": f"{_RUNTIME}{version}.0", "kubeletVersion": f"v{RELEASES[version]}"}


def ttl_for(nodes: float) -> int:
    return next((seconds for most, seconds in _TTL_STEPS.items() if nodes <= most), 300)


def hold_leases(registry: Registry, cleanup: AsyncExitStack) -> None:
    @cache
    def heartbeats() -> "Heartbeats":
        from .heartbeats import Heartbeats

        return registry.build(Heartbeats, Client(registry.catalog, KUBELET, "kubelet"), cleanup)

    registry.lease_holders.append(heartbeats)


def announce_nodes(registry: Registry) -> None:
    async def announce() -> None:
        from ..runtime.controller import service_account
        from .registration import record_registrations

        client = Client(registry.catalog, service_account("node-controller"), "kube-controller-manager")
        await record_registrations(client, registry.backend, registry.informer)

    registry.node_announcers.append(announce)


def pod_ranges(number: int, service_ranges: Sequence[Network]) -> Object:
    """The fields in the spec of the node with this number. It has a range in each of the cluster's families."""
    second, third = divmod(244 * 256 + (number if number < _RANGES_UPWARD else _RANGES_UPWARD - number - 1), 256)
    ranges = {4: f"10.{second}.{third}.0/24", 6: f"fd00:10:244:{number:x}::/64" if number else "fd00:10:244::/64"}
    chosen = [ranges[network.version] for network in service_ranges]
    return {"podCIDR": chosen[0], "podCIDRs": chosen}


def _name(number: int, profile: str) -> str:
    if profile == "kind":
        return {0: "kind-control-plane", 1: "kind-worker"}.get(number, f"kind-worker{number}")
    return f"node-{number}"


def node_named(number: int, name: str, registry: Registry, now: str, among: int = 1) -> Object:
    service_ranges, versions = registry.service_ranges, _versions(registry.features.version)
    platform = {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux"}
    labels = {f"beta.{key}": value for key, value in platform.items()} | platform | {"kubernetes.io/hostname": name}
    times = {"lastHeartbeatTime": now, "lastTransitionTime": now}
    address = f"198.18.{number // 250}.{number % 250 + 1}"  # a range for benchmarks, which is not routed
    machine = uuid.UUID(bytes=hashlib.sha256(name.encode()).digest()[:16])
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels, "annotations": {TTL: str(ttl_for(among))}},
        "spec": pod_ranges(number, service_ranges),
        "status": {
            "capacity": _ROOM,
            "allocatable": _ROOM,
            "conditions": [
                {"type": kind, "status": status, **times, "reason": reason, "message": message}
                for kind, status, reason, message in _CONDITIONS
            ],
            "addresses": [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
            **_declared(registry.features),
            "nodeInfo": {
                "machineID": machine.hex,
                "systemUUID": str(machine),
                "bootID": str(machine),
                "kernelVersion": "6.12.0",
                "osImage": "kubesim",
                **versions,
                "operatingSystem": "linux",
                "architecture": "amd64",
            },
        },
    }
