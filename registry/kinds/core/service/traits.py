"""What a Service's spec asks for. Most rules hang on one of these."""

from ....meta.field import Path
from ....meta.objects import Object

SPEC = Path("spec")
PORTS = SPEC / "ports"


def cluster_ips(spec: Object) -> list[str]:
    return spec.get("clusterIPs") or []


def families(spec: Object) -> list[str]:
    return spec.get("ipFamilies") or []


def ports(spec: Object) -> list[Object]:
    return spec.get("ports") or []


def node_ports(spec: Object) -> set[int]:
    return {port["nodePort"] for port in ports(spec) if port.get("nodePort")}


def is_headless(spec: Object) -> bool:
    return cluster_ips(spec) == ["None"]


def is_alias(spec: Object) -> bool:
    return bool(spec["type"] == "ExternalName")


def is_balanced(spec: Object) -> bool:
    return bool(spec["type"] == "LoadBalancer")


def may_have_node_ports(spec: Object) -> bool:
    return spec["type"] in ("NodePort", "LoadBalancer")


def wants_node_ports(spec: Object) -> bool:
    """Whether a port that names no node port is given one."""
    return spec["type"] == "NodePort" or (is_balanced(spec) and spec["allocateLoadBalancerNodePorts"])


def is_reachable_from_outside(spec: Object) -> bool:
    return may_have_node_ports(spec) or (spec["type"] == "ClusterIP" and bool(spec.get("externalIPs")))


def needs_health_check(spec: Object) -> bool:
    return is_balanced(spec) and spec.get("externalTrafficPolicy") == "Local"
