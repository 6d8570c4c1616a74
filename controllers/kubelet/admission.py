"""Whether a pod that is bound to a node may run there. A scheduler has mostly seen to it, but anyone can bind a pod."""

from typing import NamedTuple

from ...registry.gocompat.text import quote
from ...registry.helpers.device_classes import IMPLICIT
from ...registry.meta.objects import Object, labels_of
from ...registry.versions.features import Features
from ..nodes.placement import selects_node, taints_of, untolerated
from ..scheduler.occupancy import Demand, Occupancy, allocatable

_OS_LABEL = "kubernetes.io/os"
_FIRST_RESOURCES = ("pods", "cpu", "memory", "ephemeral-storage")
_SAFE_IPV4 = (
    *("ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start", "ping_group_range"),
    *("tcp_syncookies", "tcp_fin_timeout", "tcp_rmem", "tcp_wmem"),
    *("tcp_keepalive_time", "tcp_keepalive_intvl", "tcp_keepalive_probes"),
)
_SAFE_SYSCTLS = {"kernel.shm_rmid_forced": "IPC"} | {f"net.ipv4.{name}": "Net" for name in _SAFE_IPV4}


class Rejection(NamedTuple):
    reason: str
    message: str


class Admission:
    """Knows what the pods that it has let in hold on each node."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._occupancy = Occupancy()

    def admit(self, pod: Object, node: Object) -> Rejection | None:
        """One that has a start time was let in before."""
        uid, demand = pod["metadata"]["uid"], _demand_of(pod)
        self._occupancy.remove(uid)
        if "startTime" not in pod["status"] and (rejection := self._rejection(pod["spec"], demand, node)):
            return rejection
        self._occupancy.put(uid, node["metadata"]["name"], demand)
        return None

    def resize(self, pod: Object, node: Object) -> Rejection | None:
        """The reason is Infeasible or Deferred. The pod then keeps what it had."""
        uid, demand = pod["metadata"]["uid"], _demand_of(pod)
        for name in ("memory", "cpu"):
            if _is_limited(node, name) and (wanted := demand.amounts.get(name, 0)) > (room := allocatable(node, name)):
                amounts = f"requested: {_shown(name, wanted)}, capacity: {_shown(name, room)}"
                return Rejection("Infeasible", f"Node didn't have enough capacity: {name}, {amounts}")
        held = self._occupancy.remove(uid)
        shortage = self._shortage(demand, node)
        self._occupancy.put(uid, node["metadata"]["name"], held[1] if shortage and held else demand)
        return shortage and Rejection("Deferred", shortage.message)

    def release(self, pod: Object) -> None:
        self._occupancy.remove(pod["metadata"]["uid"])

    def _rejection(self, spec: Object, demand: Demand, node: Object) -> Rejection | None:
        return (
            _forbidden_sysctl(spec)
            or _wrong_system(spec, node)
            or self._shortage(demand, node)
            or self._failed_predicate(spec, demand, node)
        )

    def _shortage(self, demand: Demand, node: Object) -> Rejection | None:
        used = self._occupancy.loads[node["metadata"]["name"]].amounts
        for name in dict.fromkeys((*_FIRST_RESOURCES, *demand.amounts)):
            wanted = demand.amounts.get(name)
            if wanted and self._is_counted(node, name) and wanted > (room := allocatable(node, name)) - used[name]:
                amounts = f"requested: {_shown(name, wanted)}, used: {_shown(name, used[name])}"
                message = f"Node didn't have enough resource: {name}, {amounts}, capacity: {_shown(name, room)}"
                return Rejection(f"OutOf{name}", message)
        return None

    def _is_counted(self, node: Object, resource: str) -> bool:
        """No node has the resource of a DeviceClass. Before 1.36 its gate makes a kubelet overlook that."""
        if resource.startswith(IMPLICIT):
            return self._features.since("1.36") or not self._features.on("DRAExtendedResource")
        return _is_limited(node, resource)

    def _failed_predicate(self, spec: Object, demand: Demand, node: Object) -> Rejection | None:
        taken = self._occupancy.loads[node["metadata"]["name"]].ports
        if not selects_node(spec, node):
            name, why = "NodeAffinity", "node(s) didn't match Pod's node affinity/selector"
        elif any(port.clashes_with(other) for port in demand.ports for other in taken):
            name, why = "NodePorts", "node(s) didn't have free ports for the requested pod ports"
        elif untolerated(spec, taints_of(node), ("NoExecute",)):
            name, why = "TaintToleration", "node(s) had taints that the pod didn't tolerate"
        else:
            return None
        return Rejection(name, f"Predicate {name} failed: {why}")


def _demand_of(pod: Object) -> Demand:
    """Without the resources for which the scheduler has claimed devices."""
    demand, claimed = Demand.of(pod), pod["status"].get("extendedResourceClaimStatus")
    if not claimed:
        return demand
    met = {mapping["resourceName"] for mapping in claimed["requestMappings"]}
    return demand._replace(amounts={name: amount for name, amount in demand.amounts.items() if name not in met})


def _is_limited(node: Object, resource: str) -> bool:
    return resource in node["status"].get("allocatable", ())


def _shown(resource: str, thousandths: int) -> int:
    return thousandths if resource == "cpu" else -(-thousandths // 1000)


def _forbidden_sysctl(spec: Object) -> Rejection | None:
    on_host = {"Net": spec.get("hostNetwork"), "IPC": spec.get("hostIPC")}
    for sysctl in spec.get("securityContext", {}).get("sysctls", ()):
        name = _dotted(sysctl["name"])
        if (space := _SAFE_SYSCTLS.get(name)) is None or on_host[space]:
            why = f"not allowed with host {space} enabled" if space else "not allowlisted"
            return Rejection("SysctlForbidden", f"forbidden sysctl: {quote(name)} {why}")
    return None


def _dotted(sysctl: str) -> str:
    """The first separator says which of the two is meant as one."""
    return sysctl.translate(str.maketrans("./", "/.")) if "/" in sysctl.partition(".")[0] else sysctl


def _wrong_system(spec: Object, node: Object) -> Rejection | None:
    if "os" in spec and spec["os"]["name"] != labels_of(node).get(_OS_LABEL, "linux"):
        return Rejection("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS")
    return None
