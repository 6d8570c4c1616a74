"""Ways to find nodes, pods, Services and EndpointSlices."""

from collections.abc import Iterator

from ...registry.meta.objects import Object, dig, labels_of
from ...storage.record import key_of


def by_service(endpoint_slice: Object) -> Iterator[str]:
    name = labels_of(endpoint_slice).get("kubernetes.io/service-name", "")
    yield key_of(endpoint_slice["metadata"]["namespace"], name)


def by_pod_address(pod: Object) -> Iterator[str]:
    if pod["status"].get("phase") not in ("Succeeded", "Failed"):
        yield from (entry["ip"] for entry in pod["status"].get("podIPs", ()))


def by_node_address(node: Object) -> list[str]:
    addresses = dig(node, "status", "addresses") or ()
    return [entry["address"] for entry in addresses if entry["type"] == "InternalIP"][:1]


def by_cluster_address(service: Object) -> Iterator[str]:
    return (address for address in service["spec"].get("clusterIPs", ()) if address != "None")


def is_ready(endpoint: Object) -> bool:
    return dig(endpoint, "conditions", "ready") is not False
