"""The rules of a Service's spec and status, apart from those on its cluster IPs."""

from collections.abc import Iterator

from ....meta import addresses, names, rules
from ....meta.field import Errors, Path, duplicate, forbidden, invalid, required
from ....meta.metadata import METADATA, validate_labels
from ....meta.objects import Object, annotations_of
from ....versions.features import Features
from ...networking.common import (
    BALANCER_INGRESS,
    PROTOCOLS,
    validate_app_protocol,
    validate_endpoint_ip,
    validate_ingress_host,
)
from . import traits
from .ip_families import CLUSTER_IPS, validate_cluster_ips, validate_cluster_ips_update
from .traits import PORTS, SPEC, is_alias, is_balanced, is_headless, needs_health_check, ports

_ANNOTATIONS = METADATA / "annotations"
_HINTS, _MODE = "service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/topology-mode"
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_ONLY_BALANCED = "may only be used when `type` is 'LoadBalancer'"
_TRAFFIC_POLICIES = ("Cluster", "Local")
_DISTRIBUTIONS = ("PreferClose", "PreferSameZone", "PreferSameNode")
_MAX_AFFINITY_SECONDS = 86400


def validate_service(obj: Object, features: Features) -> Errors:
    spec, annotations = obj["spec"], annotations_of(obj)
    if _HINTS in annotations and annotations.get(_MODE, annotations[_HINTS]) != annotations[_HINTS]:
        why = f"must match annotations[{_HINTS}] when both are specified"
        yield invalid(_ANNOTATIONS[_MODE], annotations[_MODE], why)
    yield from _validate_by_type(spec)
    yield from _validate_ports(ports(spec))
    yield from validate_labels(spec.get("selector"), SPEC / "selector")
    yield from _validate_affinity(spec)
    if not is_alias(spec):
        yield from validate_cluster_ips(spec)
    yield from rules.each(spec.get("externalIPs"), SPEC / "externalIPs", _validate_external_ip)
    yield from rules.one_of(spec["type"], SPEC / "type", ("ClusterIP", "ExternalName", "LoadBalancer", "NodePort"))
    yield from _validate_port_numbers(spec)
    yield from _validate_source_ranges(spec, annotations)
    if spec.get("allocateLoadBalancerNodePorts") is not None and not is_balanced(spec):
        yield forbidden(SPEC / "allocateLoadBalancerNodePorts", _ONLY_BALANCED)
    yield from _validate_class(spec)
    yield from _validate_traffic(spec)
    distributions = _DISTRIBUTIONS if features.on("PreferSameTrafficDistribution") else _DISTRIBUTIONS[:1]
    yield from rules.one_of(spec.get("trafficDistribution"), SPEC / "trafficDistribution", distributions)


def validate_service_update(spec: Object, old: Object) -> Errors:
    yield from validate_cluster_ips_update(spec, old)
    if is_balanced(spec) and is_balanced(old):
        chosen, before = spec.get("loadBalancerClass"), old.get("loadBalancerClass")
        yield from rules.immutable(chosen, before, SPEC / "loadBalancerClass", "may not change once set")
    yield from _validate_class(spec)
    checked = needs_health_check(spec) and needs_health_check(old)
    if checked and spec["healthCheckNodePort"] != old["healthCheckNodePort"]:
        yield forbidden(SPEC / "healthCheckNodePort", rules.IMMUTABLE)


def _validate_by_type(spec: Object) -> Errors:
    if is_alias(spec):
        for name in ("clusterIPs", "ipFamilies", "ipFamilyPolicy"):
            if spec.get(name) not in (None, []):
                yield forbidden(SPEC / name, "may not be set for ExternalName services")
        target = spec.get("externalName", "").removesuffix(".")
        yield from rules.present_and_formatted(target, SPEC / "externalName", names.dns_subdomain)
    elif not is_headless(spec):
        yield from rules.present(ports(spec), PORTS)
    elif traits.may_have_node_ports(spec):
        yield invalid(CLUSTER_IPS[0], "None", f"may not be set to 'None' for {spec['type']} services")


def _validate_external_ip(text: str, path: Path) -> Errors:
    yield from list(validate_endpoint_ip(text, path)) or addresses.legacy_ip(text, path)


def _validate_ports(listed: list[Object]) -> Errors:
    seen = set()
    for index, port in enumerate(listed):
        path, name = PORTS[index], port.get("name")
        if name or len(listed) > 1:
            yield from rules.present_and_formatted(name, path / "name", names.dns_label)
        if name and name in seen:
            yield duplicate(path / "name", name)
        seen.add(name)
        yield from rules.port_number(port["port"], path / "port")
        yield from rules.one_of(port["protocol"], path / "protocol", PROTOCOLS)
        yield from rules.port_number_or_name(port["targetPort"], path / "targetPort")
        yield from validate_app_protocol(port, path)


def _validate_port_numbers(spec: Object) -> Errors:
    for index, port in enumerate(ports(spec)):
        if port.get("nodePort") and spec["type"] == "ClusterIP":
            yield forbidden(PORTS[index] / "nodePort", "may not be used when `type` is 'ClusterIP'")
    for index, _, number in repeated_ports(spec, "nodePort"):
        yield duplicate(PORTS[index] / "nodePort", number)
    for index, protocol, number in repeated_ports(spec, "port"):
        shown = {"Name": "", "Protocol": protocol, "AppProtocol": None, "Port": number, "TargetPort": 0, "NodePort": 0}
        yield duplicate(PORTS[index], shown)


def repeated_ports(spec: Object, field: str) -> Iterator[tuple[int, str, int]]:
    """The index, protocol and number of each port whose number is in use for its protocol already."""
    seen = set()
    for index, port in enumerate(ports(spec)):
        if field in port:
            if (key := (port["protocol"], port[field])) in seen:
                yield index, *key
            seen.add(key)


def _validate_affinity(spec: Object) -> Errors:
    yield from rules.one_of(spec["sessionAffinity"], SPEC / "sessionAffinity", ("ClientIP", "None"))
    if spec["sessionAffinity"] == "ClientIP":
        seconds = spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"]
        if not 0 < seconds <= _MAX_AFFINITY_SECONDS:
            path = SPEC / "sessionAffinityConfig" / "clientIP" / "timeoutSeconds"
            yield invalid(path, seconds, f"must be greater than 0 and less than {_MAX_AFFINITY_SECONDS}")


def _validate_source_ranges(spec: Object, annotations: dict[str, str]) -> Errors:
    if listed := spec.get("loadBalancerSourceRanges"):
        path = SPEC / "LoadBalancerSourceRanges"
        ranges = [(text, path[index]) for index, text in enumerate(listed)]
    elif (joined := annotations.get(_SOURCE_RANGES)) is not None:
        path = _ANNOTATIONS[_SOURCE_RANGES]
        ranges = [(text, path) for text in joined.split(",")] if joined.strip() else []
    else:
        return
    if not is_balanced(spec):
        yield forbidden(path, _ONLY_BALANCED)
    for text, where in ranges:
        yield from addresses.legacy_cidr(text.strip(), where)


def _validate_class(spec: Object) -> Errors:
    chosen, path = spec.get("loadBalancerClass"), SPEC / "loadBalancerClass"
    if chosen is not None and is_balanced(spec):
        yield from rules.formatted(chosen, path, names.qualified_name)
    elif chosen is not None:
        yield forbidden(path, _ONLY_BALANCED)


def _validate_traffic(spec: Object) -> Errors:
    policy, path = spec.get("externalTrafficPolicy"), SPEC / "externalTrafficPolicy"
    if traits.is_reachable_from_outside(spec):
        yield from rules.one_of(policy, path, _TRAFFIC_POLICIES)
    elif policy:
        yield invalid(path, policy, "may only be set for externally-accessible services")
    if (port := spec.get("healthCheckNodePort")) and not needs_health_check(spec):
        why = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'"
        yield invalid(SPEC / "healthCheckNodePort", port, why)
    elif port:
        yield from rules.port_number(port, SPEC / "healthCheckNodePort")
    yield from rules.one_of(spec.get("internalTrafficPolicy"), SPEC / "internalTrafficPolicy", _TRAFFIC_POLICIES)


def validate_balancer_status(obj: Object) -> Errors:
    entries = obj["status"]["loadBalancer"].get("ingress")
    if entries and not is_balanced(obj["spec"]):
        yield forbidden(BALANCER_INGRESS, "may only be used when `spec.type` is 'LoadBalancer'")
    else:
        yield from rules.each(entries, BALANCER_INGRESS, _validate_ingress)


def _validate_ingress(entry: Object, path: Path) -> Errors:
    if entry.get("ip"):
        yield from addresses.legacy_ip(entry["ip"], path / "ip")
        if entry.get("ipMode") is None:
            yield required(path / "ipMode", "must be specified when `ip` is set")
        yield from rules.one_of(entry.get("ipMode"), path / "ipMode", ("Proxy", "VIP"))
    elif entry.get("ipMode") is not None:
        yield forbidden(path / "ipMode", "may not be specified when `ip` is not set")
    yield from validate_ingress_host(entry.get("hostname"), path / "hostname")


def service_warnings(obj: Object, features: Features) -> Iterator[str]:
    spec = obj["spec"]
    if _HINTS in annotations_of(obj):
        yield f"annotation {_HINTS} is deprecated, please use {_MODE} instead"
    for index, text in enumerate(traits.cluster_ips(spec)):
        yield from addresses.ip_warnings(text, CLUSTER_IPS[index])
    if is_headless(spec) and features.since("1.34"):
        ignored = [name for name in ("loadBalancerIP", "externalIPs") if spec.get(name)]
        ignored += ["SessionAffinity"] if spec["sessionAffinity"] != "None" else []
        yield from (f"spec.{name} is ignored for headless services" for name in ignored)
    for index, text in enumerate(spec.get("externalIPs") or ()):
        yield from addresses.ip_warnings(text, (SPEC / "externalIPs")[index])
    if spec.get("externalIPs") and not is_headless(spec) and not is_alias(spec) and features.since("1.36"):
        yield "spec.externalIPs is deprecated and may no longer be implemented in some clusters"
    if spec.get("loadBalancerIP"):
        yield from addresses.ip_warnings(spec["loadBalancerIP"], SPEC / "loadBalancerIP")
    for index, text in enumerate(spec.get("loadBalancerSourceRanges") or ()):
        yield from addresses.cidr_warnings(text, (SPEC / "loadBalancerSourceRanges")[index])
    if is_alias(spec) and spec.get("externalIPs"):
        yield 'spec.externalIPs is ignored when spec.type is "ExternalName"'
    if not is_alias(spec) and spec.get("externalName"):
        yield 'spec.externalName is ignored when spec.type is not "ExternalName"'
