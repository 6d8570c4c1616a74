"""What every stored object of a kind has, and a trimmed dump may lack. Controllers rely on it."""

from collections.abc import Callable

from ...registry.helpers.pod_resources import qos_class
from ...registry.meta import errors
from ...registry.meta.addresses import family_of, parse_ip
from ...registry.meta.objects import Object


def fill_gaps(storage: str, obj: Object) -> None:
    """Raises ApiError if that cannot be done."""
    if fill := _BY_RESOURCE.get(storage):
        fill(obj)


def _pod(pod: Object) -> None:
    status = pod.setdefault("status", {})
    status["phase"] = status.get("phase") or "Pending"
    status["qosClass"] = status.get("qosClass") or qos_class(pod)


def _service(service: Object) -> None:
    spec = service["spec"]
    if spec["type"] == "ExternalName":
        return
    if not spec.get("clusterIP"):
        raise errors.bad_request("it has no clusterIP, so no cluster has stored it; apply it with --load")
    spec["clusterIPs"] = spec.get("clusterIPs") or [spec["clusterIP"]]
    families = [family_of(address) for address in map(parse_ip, spec["clusterIPs"]) if address]
    spec["ipFamilies"] = spec.get("ipFamilies") or families or ["IPv4"]
    spec["ipFamilyPolicy"] = spec.get("ipFamilyPolicy") or ("RequireDualStack" if families[1:] else "SingleStack")


def _endpoint_slice(listed: Object) -> None:
    """An update does not look at endpoints that stay as they are."""
    if not all(endpoint["addresses"] for endpoint in listed["endpoints"] or ()):
        raise errors.bad_request("one of its endpoints has no address, so no cluster has stored it")


_BY_RESOURCE: dict[str, Callable[[Object], None]] = {
    "pods": _pod,
    "services": _service,
    "endpointslices.discovery.k8s.io": _endpoint_slice,
}
