"""The rules of a whole pod spec, in the real server's order."""

import orjson

from ...meta import names
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden
from ...meta.metadata import validate_labels
from ...meta.objects import Object, dig
from ...meta.rules import at_most_bytes, formatted, in_range, present_and_one_of
from ...versions.features import Features
from .affinity import validate_affinity, validate_spread
from .annotations import MIRROR
from .container_rules import Surroundings, validate_containers
from .environment import validate_env_file_volumes
from .fields import Rule, among, in_format, list_of, struct, validate_fields
from .network import validate_dns_config, validate_host_alias, validate_host_network_ports
from .operating_system import validate_host_process, validate_os
from .resources import validate_overhead, validate_pod_claims, validate_pod_resources
from .security import validate_pod_security, validate_user_namespace
from .tolerations import validate_tolerations
from .volumes import validate_volumes


def validate_spec(
    spec: Object, path: Path, old_spec: Object | None, pod_meta: Object, features: Features
) -> list[FieldError]:
    """`pod_meta` is empty for a template."""
    errors, volumes = validate_volumes(spec.get("volumes", []), path / "volumes", pod_meta.get("name", ""))
    claim_names: frozenset[str] = frozenset()
    if claims := spec.get("resourceClaims"):
        claim_names = frozenset(claim["name"] for claim in claims) - {""}
        if MIRROR in pod_meta.get("annotations", ()):
            errors += [forbidden(Path(""), "static pods do not support resource claims")] * len(claims)
        else:
            errors += validate_pod_claims(claims, path / "resourceClaims")
    errors += validate_containers(Surroundings(spec, volumes, claim_names, features, old_spec), path)
    if "resources" in spec and features.on("PodLevelResources"):
        errors += validate_pod_resources(spec, path / "resources", claim_names, features)
    if spec.get("hostNetwork"):
        errors += validate_host_network_ports(spec, path)
    errors += validate_fields(spec, path, _POLICIES)
    if spec["securityContext"] or "shareProcessNamespace" in spec:
        errors += validate_pod_security(spec, path / "securityContext", old_spec)
    if "affinity" in spec:
        errors += validate_affinity(spec["affinity"], path / "affinity")
    if "dnsConfig" in spec or spec["dnsPolicy"] == "None":
        errors += validate_dns_config(spec.get("dnsConfig"), path / "dnsConfig", spec["dnsPolicy"])
    errors += validate_fields(spec, path, _GATES)
    if constraints := spec.get("topologySpreadConstraints"):
        earlier = dig(old_spec, "topologySpreadConstraints") or []
        errors += validate_spread(constraints, path / "topologySpreadConstraints", earlier, features)
    text = orjson.dumps(spec)  # it shows at once that a rare field is nowhere
    if b'"hostProcess":' in text:
        errors += validate_host_process(spec, path)
    if spec.get("hostUsers") is False:
        errors += validate_user_namespace(spec, path, features)
    if "hostnameOverride" in spec:
        errors += _validate_hostname_override(spec, path / "hostnameOverride")
    errors += validate_fields(spec, path, _PLAIN_FIELDS)
    if "os" in spec:
        errors += validate_os(spec, path)
    if b'"fileKeyRef":' in text:
        errors += validate_env_file_volumes(spec, path)
    return errors


def validate_preemption_policy(policy: str, path: Path) -> list[FieldError]:
    return present_and_one_of(policy, path, ("PreemptLowerPriority", "Never"))


def _validate_hostname_override(spec: Object, path: Path) -> Errors:
    for name in ("setHostnameAsFQDN", "hostNetwork"):
        if spec.get(name):
            yield forbidden(path, f"may not be specified when {name} is true")
    yield from at_most_bytes(spec["hostnameOverride"], path, 64)
    yield from formatted(spec["hostnameOverride"], path, names.dns_subdomain)


def _validate_scheduling_gates(gates: list[Object], path: Path) -> Errors:
    seen = set()
    for index, gate in enumerate(gates):
        yield from formatted(gate["name"], path[index], names.qualified_name)
        if gate["name"] in seen:
            yield duplicate(path[index], gate["name"])
        seen.add(gate["name"])


_POLICIES: dict[str, Rule] = {
    "restartPolicy": among("Always", "OnFailure", "Never"),
    "dnsPolicy": among("ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"),
    "nodeSelector": validate_labels,
}
_GATES: dict[str, Rule] = {
    "readinessGates": list_of(struct(conditionType=in_format(names.qualified_name))),
    "schedulingGates": _validate_scheduling_gates,
}
_PLAIN_FIELDS: dict[str, Rule] = {
    "serviceAccountName": in_format(names.dns_subdomain),
    "nodeName": in_format(names.dns_subdomain),
    "activeDeadlineSeconds": lambda seconds, path: in_range(seconds, path, 1, 2**31 - 1),
    "hostname": in_format(names.dns_label),
    "subdomain": in_format(names.dns_label),
    "tolerations": validate_tolerations,
    "hostAliases": list_of(validate_host_alias),
    "priorityClassName": in_format(names.dns_subdomain),
    "runtimeClassName": in_format(names.dns_subdomain),
    "preemptionPolicy": validate_preemption_policy,
    "overhead": validate_overhead,
}
