"""The nodes that a cluster is given at its start."""

import hashlib
import uuid

from ...registry.assembly import Registry
from ...registry.bootstrap.placeholder import NOW
from ...registry.catalog.settings import SettingError
from ...registry.meta.objects import Object
from ...registry.meta.users import AUTHENTICATED, User
from ...registry.rest.client import Client

KUBELET = User("system:node:kubesim", groups=("system:nodes", AUTHENTICATED))
MAX_NODES = 5000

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
        await registry.plant([_node(*node, NOW) for node in missing], "kubelet")
        return
    for node in missing:
        await Client(registry.catalog, KUBELET, "kubelet").create("nodes", _node(*node, registry.clock.timestamp()))


def _name(number: int, profile: str) -> str:
    if profile == "kind":
        return {0: "kind-control-plane", 1: "kind-worker"}.get(number, f"kind-worker{number}")
    return f"node-{number}"


def _node(number: int, name: str, now: str) -> Object:
    platform = {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux"}
    labels = {f"beta.{key}": value for key, value in platform.items()} | platform | {"kubernetes.io/hostname": name}
    times = {"lastHeartbeatTime": now, "lastTransitionTime": now}
    address = f"198.18.{number // 250}.{number % 250 + 1}"  # a range for benchmarks, which is not routed
    machine = uuid.UUID(bytes=hashlib.sha256(name.encode()).digest()[:16])
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {},
        "status": {
            "capacity": _ROOM,
            "allocatable": _ROOM,
            "conditions": [
                {"type": kind, "status": status, **times, "reason": reason, "message": message}
                for kind, status, reason, message in _CONDITIONS
            ],
            "addresses": [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
            "nodeInfo": {
                "machineID": machine.hex,
                "systemUUID": str(machine),
                "bootID": str(machine),
                "kernelVersion": "6.12.0",
                "osImage": "kubesim",
                "containerRuntimeVersion": "kubesim://1.34.0",
                "kubeletVersion": "v1.34.3",
                "operatingSystem": "linux",
                "architecture": "amd64",
            },
        },
    }
