"""An update need not repeat what the server allocated, nor remove what the Service's new type cannot have."""

from ....meta.objects import Object, same
from . import traits
from .traits import cluster_ips, is_alias, is_balanced, needs_health_check, node_ports, ports


def keep_allocated(spec: Object, old: Object) -> None:
    if not is_alias(spec) and not is_alias(old):
        _keep(spec, old, "clusterIP", "clusterIPs")
    if needs_health_check(spec) and needs_health_check(old):
        _keep(spec, old, "healthCheckNodePort")
    if traits.wants_node_ports(spec) and traits.wants_node_ports(old):
        claimed = node_ports(spec)
        by_name = {port.get("name"): port["nodePort"] for port in ports(old) if port.get("nodePort")}
        for port in ports(spec):
            if not port.get("nodePort") and (number := by_name.get(port.get("name"))) and number not in claimed:
                port["nodePort"] = number


def _keep(spec: Object, old: Object, *fields: str) -> None:
    spec |= {name: old[name] for name in fields if old.get(name) and not spec.get(name)}


def align_cluster_ips(spec: Object, old: Object | None) -> None:
    """Old clients know only `clusterIP`, so the list follows it unless they set that too."""
    first, listed = spec.get("clusterIP"), cluster_ips(spec)
    if old is None:
        spec["clusterIPs"] = listed or ([first] if first else [])
    elif first == old.get("clusterIP"):
        spec["clusterIPs"] = list(listed or cluster_ips(old))
    elif listed == cluster_ips(old):
        spec["clusterIPs"] = [first] if first else []
    else:
        spec["clusterIPs"] = list(listed)


def drop_outgrown(spec: Object, old: Object) -> None:
    """A field that the update changes stays, and validation then refuses it."""
    if is_alias(spec) and not is_alias(old):
        _drop_unchanged(spec, old, "clusterIP", "clusterIPs")
        _drop_unchanged(spec, old, "ipFamilies")
        _drop_unchanged(spec, old, "ipFamilyPolicy")
    if traits.may_have_node_ports(old) and not traits.may_have_node_ports(spec) and node_ports(spec) <= node_ports(old):
        for port in ports(spec):
            port.pop("nodePort", None)
    if needs_health_check(old) and not needs_health_check(spec):
        _drop_unchanged(spec, old, "healthCheckNodePort")
    if is_balanced(old) and not is_balanced(spec):
        _drop_unchanged(spec, old, "allocateLoadBalancerNodePorts")
        _drop_unchanged(spec, old, "loadBalancerClass")
    if traits.is_reachable_from_outside(old) and not traits.is_reachable_from_outside(spec):
        _drop_unchanged(spec, old, "externalTrafficPolicy")


def _drop_unchanged(spec: Object, old: Object, *fields: str) -> None:
    if all(same(spec.get(name), old.get(name)) for name in fields):
        for name in fields:
            spec.pop(name, None)
