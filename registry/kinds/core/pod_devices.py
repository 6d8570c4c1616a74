"""What a pod's status says of its devices: their health, and the claim that stands for its extended resources."""

from ...helpers.containers import CONTAINER_LISTS, STATUS_LISTS
from ...meta import names
from ...meta.field import Errors, Path, duplicate, forbidden, invalid, required
from ...meta.objects import Object, dig
from ...meta.rules import at_most_bytes, formatted, one_of, present, present_and_formatted, unique_by

_STATUS = Path("status")
_HEALTH, _MAPPED = "allocatedResourcesStatus", ("containerName", "resourceName", "requestName")
_NO_CLAIM = (
    "must match one of the container's resource claims in a format 'claim:<claimName>/<request>' "
    "or 'claim:<claimName>' if request is empty"
)
_NO_RESOURCE = (
    "must match the extended resource name of an entry in spec.initContainers.resources.requests "
    "or spec.containers.resources.requests"
)
_NO_CONTAINER = "must match the name of an entry in spec.initContainers.name or spec.containers.name"


def validate_extended_claim(pod: Object) -> Errors:
    claim, path = pod["status"].get("extendedResourceClaimStatus"), _STATUS / "extendedResourceClaimStatus"
    if claim is None:
        return
    yield from present(claim["requestMappings"], path / "requestMappings", "at least one request mapping is required")
    resources, seen = _resources_by_name(pod, "initContainers", "containers"), set()
    for index, mapping in enumerate(claim["requestMappings"] or ()):
        at = (path / "requestMappings")[index]
        container, resource, request = key = tuple(mapping[name] for name in _MAPPED)
        if container not in resources:
            yield invalid(at / "containerName", container, _NO_CONTAINER)
        elif resource not in resources[container].get("requests", ()):
            yield invalid(at / "resourceName", resource, _NO_RESOURCE)
        yield from formatted(request, path / "requestName", names.dns_label)
        if key in seen:
            yield from (duplicate(at / name, mapping[name]) for name in _MAPPED)
        seen.add(key)
    yield from present_and_formatted(claim["resourceClaimName"], path / "resourceClaimName", names.dns_subdomain)


def validate_device_health(pod: Object) -> Errors:
    for of_spec, field in zip(sorted(CONTAINER_LISTS), sorted(STATUS_LISTS), strict=True):
        for index, report in enumerate(pod["status"].get(field, ())):
            path = (_STATUS / field)[index] / _HEALTH
            if report.get(_HEALTH) and of_spec == "ephemeralContainers":
                yield forbidden(path, "must not be specified in container status")
                continue
            for position, entry in enumerate(report.get(_HEALTH) or ()):
                yield from _validate_entry(entry, path[position], _resources_by_name(pod, of_spec).get(report["name"]))


def _resources_by_name(pod: Object, *lists: str) -> dict[str, Object]:
    return {each["name"]: each["resources"] for field in lists for each in dig(pod, "spec", field) or ()}


def _validate_entry(entry: Object, path: Path, resources: Object | None) -> Errors:
    name = entry["name"]
    if resources is not None and name.startswith("claim:"):
        claims = (f"claim:{each['name']}/{each.get('request', '')}" for each in resources.get("claims", ()))
        if name not in (claim.removesuffix("/") for claim in claims):
            yield invalid(path / "name", name, _NO_CLAIM)
    elif resources is not None and name not in resources.get("requests", ()):
        yield invalid(path / "name", name, "must match one of the container's resource requests")
    for index, device in enumerate(entry.get("resources") or ()):
        at = (path / "resources")[index]
        yield from one_of(device.get("health", ""), at / "health", ("Healthy", "Unhealthy", "Unknown"))
        if device.get("message") == "":
            yield required(at / "message", "must be non-empty if specified")
        yield from at_most_bytes(device.get("message"), at / "message", 1024)
    yield from unique_by(entry.get("resources"), path / "resources", "resourceID")
