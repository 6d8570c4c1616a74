"""The range of cluster IPs, and the `kubernetes` Service that has its first address."""

from collections.abc import Iterator

from ..catalog.settings import SettingError
from ..meta.addresses import Address, Network, family_of, parse_cidr
from ..meta.objects import Object
from .placeholder import NOW, PORT

RANGE_FINALIZER = "networking.k8s.io/service-cidr-finalizer"
RANGE_MANAGER, DEFAULT_RANGE_MANAGER = "service-cidr-controller", "kubernetes-service-cidr-controller"
RANGE_READY = {"type": "Ready", "status": "True", "reason": "", "message": "Kubernetes Service CIDR is ready"}
DEFAULT_RANGE_READY = {"type": "Ready", "status": "True", "message": "Kubernetes default Service CIDR is ready"}

_NAME = {"name": "kubernetes", "namespace": "default"}
_NETWORKING = "networking.k8s.io/v1"
_FAMILY, _MANAGED_BY = "ipaddress.kubernetes.io/ip-family", "ipaddress.kubernetes.io/managed-by"
_MIN_ADDRESSES = 8


def parse_service_ranges(setting: str) -> list[Network]:
    """The first is of the family that a Service gets unless it asks for another."""
    parsed = [parse_cidr(text.strip()) for text in setting.split(",")]
    ranges = [found[1] for found in parsed if found]
    if len({network.version for network in ranges}) != len(parsed):
        expected = "a CIDR such as 10.96.0.0/16, or an IPv4 and an IPv6 one with a comma between"
        raise SettingError(f"service cluster IP range: {setting!r} is not {expected}")
    for network in ranges:
        if network.num_addresses < _MIN_ADDRESSES:
            raise SettingError(f"service cluster IP range: {network} has fewer than {_MIN_ADDRESSES} addresses")
    return ranges


def objects(*, service_ranges: list[Network], protects_ranges: bool) -> Iterator[Object]:
    address = service_ranges[0][1]
    yield _service_cidr(service_ranges, protects_ranges)
    yield ip_address_for(address, _NAME["namespace"], _NAME["name"], NOW)
    yield _service(address)
    yield from _endpoints(address)


def ip_address_for(address: Address, namespace: str, service: str, now: str) -> Object:
    """The IPAddress that says which Service has `address`. It is shaped, and lacks only its uid."""
    owned = {
        "f:metadata": {"f:labels": _owning(".", _FAMILY, _MANAGED_BY)},
        "f:spec": {"f:parentRef": _owning(".", "name", "namespace", "resource")},
    }
    meta = {"name": str(address), "uid": "", "resourceVersion": "", "creationTimestamp": now}
    labels = {_FAMILY: family_of(address), _MANAGED_BY: "ipallocator.k8s.io"}
    return {
        "kind": "IPAddress",
        "apiVersion": _NETWORKING,
        "metadata": {**meta, "labels": labels, "managedFields": [_entry(_NETWORKING, owned, now)]},
        "spec": {"parentRef": {"resource": "services", "namespace": namespace, "name": service}},
    }


def _service_cidr(ranges: list[Network], is_protected: bool) -> Object:
    """A protected one is as its controller leaves it."""
    meta: Object = {"name": "kubernetes"}
    created = _entry(_NETWORKING, {"f:spec": _owning("cidrs")})
    if is_protected:
        finalizers: Object = {"f:metadata": {"f:finalizers": {".": {}, f'v:"{RANGE_FINALIZER}"': {}}}}
        meta["finalizers"] = [RANGE_FINALIZER]
        meta["managedFields"] = [
            _reporter(DEFAULT_RANGE_MANAGER, "status", "type"),
            _reporter(RANGE_MANAGER, "lastTransitionTime", "message", "reason", "status", "type"),
            created,
            _entry(_NETWORKING, finalizers) | {"manager": "kube-controller-manager"},
        ]
    else:
        reporter = _reporter(DEFAULT_RANGE_MANAGER, "lastTransitionTime", "message", "status", "type")
        meta["managedFields"] = [reporter, created]
    ready = (RANGE_READY if is_protected else DEFAULT_RANGE_READY) | {"lastTransitionTime": NOW}
    return {
        "apiVersion": _NETWORKING,
        "kind": "ServiceCIDR",
        "metadata": meta,
        "spec": {"cidrs": list(map(str, ranges))},
        "status": {"conditions": [ready]},
    }


def _reporter(manager: str, *fields: str) -> Object:
    owned = {"f:status": {"f:conditions": {'k:{"type":"Ready"}': _owning(".", *fields)}}}
    return _entry(_NETWORKING, owned) | {"manager": manager, "operation": "Apply", "subresource": "status"}


def _service(address: Address) -> Object:
    ports = {".": {}, 'k:{"port":443,"protocol":"TCP"}': _owning(".", "name", "port", "protocol", "targetPort")}
    spec = _owning("clusterIP", "internalTrafficPolicy", "ipFamilyPolicy", "ports", "sessionAffinity", "type")
    owned = {"f:metadata": {"f:labels": _owning(".", "component", "provider")}, "f:spec": spec | {"f:ports": ports}}
    labels = {"component": "apiserver", "provider": "kubernetes"}
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {**_NAME, "labels": labels, "managedFields": [_entry("v1", owned)]},
        "spec": {
            "ports": [{"name": "https", "protocol": "TCP", "port": 443, "targetPort": PORT}],
            "clusterIP": str(address),
            "clusterIPs": [str(address)],
            "type": "ClusterIP",
            "sessionAffinity": "None",
            "ipFamilies": [family_of(address)],
            "ipFamilyPolicy": "SingleStack",
            "internalTrafficPolicy": "Cluster",
        },
    }


def _endpoints(address: Address) -> Iterator[Object]:
    host, ports = "127.0.0.1" if address.version == 4 else "::1", [{"name": "https", "port": PORT, "protocol": "TCP"}]
    yield _labelled(
        "v1",
        "Endpoints",
        {"endpointslice.kubernetes.io/skip-mirror": "true"},
        subsets=[{"addresses": [{"ip": host}], "ports": ports}],
    )
    endpoint_slice = _labelled(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        {"kubernetes.io/service-name": "kubernetes"},
        addressType=family_of(address),
        endpoints=[{"addresses": [host], "conditions": {"ready": True}}],
        ports=ports,
    )
    endpoint_slice["metadata"]["generation"] = 1
    yield endpoint_slice


def _labelled(api_version: str, kind: str, labels: dict[str, str], **content: object) -> Object:
    """For content that is owned whole."""
    owned = _owning(*content) | {"f:metadata": {"f:labels": _owning(".", *labels)}}
    meta = {**_NAME, "labels": labels, "managedFields": [_entry(api_version, dict(sorted(owned.items())))]}
    return {"apiVersion": api_version, "kind": kind, "metadata": meta, **content}


def _owning(*fields: str) -> Object:
    return {field if field == "." else f"f:{field}": {} for field in fields}


def _entry(api_version: str, owned: Object, now: str = NOW) -> Object:
    entry = {"manager": "kube-apiserver", "operation": "Update", "apiVersion": api_version, "time": now}
    return {**entry, "fieldsType": "FieldsV1", "fieldsV1": owned}
