"""A pod and its containers, as a runtime is told of them."""

from collections.abc import Awaitable, Callable, Mapping

from ...containers.runtime import ContainerConfig, Dns, Files, PodConfig, Security
from ...registry.meta.addresses import Network
from ...registry.meta.objects import Object
from .environment import expand

_DOMAIN = "cluster.local"
_DNS_INDEX = 10  # in the range of the Services


def pod_config(pod: Object, addresses: list[str], service_range: Network) -> PodConfig:
    meta, spec = pod["metadata"], pod["spec"]
    names, on_host = _host_names(pod), spec.get("hostNetwork", False)
    hosts = [] if on_host else [(address, names) for address in addresses]
    return PodConfig(
        uid=meta["uid"],
        namespace=meta["namespace"],
        name=meta["name"],
        hostname=spec["nodeName"] if on_host else names[0 if spec.get("setHostnameAsFQDN") else -1],
        addresses=addresses,
        host_network=on_host,
        shares_processes=spec.get("shareProcessNamespace", False),
        hosts=hosts + [(alias["ip"], alias.get("hostnames", [])) for alias in spec.get("hostAliases", ())],
        dns=_dns(pod, service_range),
        sysctls={entry["name"]: entry["value"] for entry in spec.get("securityContext", {}).get("sysctls", ())},
    )


def _host_names(pod: Object) -> list[str]:
    """The longest first."""
    meta, spec = pod["metadata"], pod["spec"]
    if override := spec.get("hostnameOverride"):
        return [override[:63].rstrip("-.")]
    short = spec.get("hostname") or meta["name"][:63].rstrip("-.")
    return [f"{short}.{spec['subdomain']}.{meta['namespace']}.svc.{_DOMAIN}", short] if "subdomain" in spec else [short]


def _dns(pod: Object, service_range: Network) -> Dns:
    """A node has no resolver of its own, so the policy `Default` starts from nothing, as `None` does."""
    spec, added = pod["spec"], pod["spec"].get("dnsConfig", {})
    servers, searches, options = [], [], {}
    if spec["dnsPolicy"] == "ClusterFirstWithHostNet" or (
        spec["dnsPolicy"] == "ClusterFirst" and not spec.get("hostNetwork")
    ):
        servers = [str(service_range.network_address + _DNS_INDEX)]
        searches = [f"{pod['metadata']['namespace']}.svc.{_DOMAIN}", f"svc.{_DOMAIN}", _DOMAIN]
        options = {"ndots": "5"}
    options |= {option["name"]: option.get("value", "") for option in added.get("options", ())}
    return Dns(
        list(dict.fromkeys(servers + added.get("nameservers", []))),
        list(dict.fromkeys(searches + added.get("searches", []))),
        [f"{name}:{value}" if value else name for name, value in options.items()],
    )


def container_config(
    pod: Object, spec: Object, env: Mapping[str, str], files: Callable[[], Awaitable[Files]]
) -> ContainerConfig:
    """Raises Lack."""
    security = security_context(pod, spec)
    groups = [*([security["fsGroup"]] if "fsGroup" in security else ()), *security.get("supplementalGroups", ())]
    return ContainerConfig(
        name=spec["name"],
        image=spec["image"],
        command=[expand(word, env) for word in spec.get("command", ())],
        args=[expand(word, env) for word in spec.get("args", ())],
        env=env,
        files=files,
        working_dir=spec.get("workingDir", ""),
        security=Security(
            security.get("runAsUser"), security.get("runAsGroup"), groups, security.get("readOnlyRootFilesystem", False)
        ),
        ports=[port["containerPort"] for port in spec.get("ports", ()) if port["protocol"] == "TCP"],
        pod=pod,
    )


def security_context(pod: Object, spec: Object) -> Object:
    """The container's own settings, over the pod's."""
    merged: Object = pod["spec"].get("securityContext", {}) | spec.get("securityContext", {})
    return merged
