"""Requests, limits and claims, of a container and of the whole pod."""

from collections.abc import Callable, Collection

from ...helpers.containers import is_windows
from ...helpers.pod_resources import QOS_RESOURCES, container_totals, is_pod_level_resource, parse_amounts
from ...helpers.resource_names import (
    is_huge_pages,
    may_overcommit,
    validate_container_resource_name,
    validate_resource_amount,
    validate_resource_name,
)
from ...meta import names
from ...meta.field import Errors, FieldError, Path, duplicate, forbidden, invalid, not_found, not_supported, required
from ...meta.objects import Object, dig
from ...meta.quantity import Quantity
from ...meta.rules import formatted, formatted_if_set, present_and_one_of, remembered
from ...schema.go_structs import go_struct
from ...versions.features import Features
from .fields import in_format, validate_fields

_CLAIM_SOURCES = dict.fromkeys(("resourceClaimName", "resourceClaimTemplateName"), in_format(names.dns_subdomain))
_WRONG_SOURCE_COUNTS = {
    0: "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`",
    2: "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified",
}


@remembered
def validate_requirements(
    resources: Object,
    path: Path,
    pod_claims: frozenset[str],
    name_rule: Callable[[str, Path], list[FieldError]],
) -> Errors:
    limits, requests = resources.get("limits") or {}, resources.get("requests") or {}
    for side, amounts in (("limits", limits), ("requests", requests)):
        for name, amount in amounts.items():
            is_usual = name in QOS_RESOURCES
            if not is_usual or amount.startswith("-"):
                at = (path / side)[name]
                yield from name_rule(name, at) + validate_resource_amount(name, amount, at)
            if side == "requests" and (name in limits or not is_usual):
                yield from _validate_against_limit(name, amount, limits.get(name), path)
            if not is_usual and is_huge_pages(name) and not _fills_pages(name, amount):
                yield invalid(at, amount, f"{amount} is not positive integer multiple of {name}")
    named = limits.keys() | requests.keys()
    if named.isdisjoint(QOS_RESOURCES) and any(map(is_huge_pages, named)):
        yield forbidden(path, "HugePages require cpu or memory")
    if claims := resources.get("claims"):
        yield from _validate_claim_uses(claims, path / "claims", pod_claims)


def validate_overhead(overhead: dict[str, str], path: Path) -> list[FieldError]:
    return validate_requirements({"limits": overhead}, path, frozenset(), validate_container_resource_name)


def _validate_against_limit(name: str, request: str, limit: str | None, path: Path) -> Errors:
    if limit is None:
        if not may_overcommit(name):
            yield required(path / "limits", "Limit must be set for non overcommitable resources")
    elif excess := Quantity.parse(request).nanos - Quantity.parse(limit).nanos:
        if not may_overcommit(name):
            yield invalid(path / "requests", request, f"must be equal to {name} limit of {limit}")
        elif excess > 0:
            yield invalid(path / "requests", request, f"must be less than or equal to {name} limit of {limit}")


def _fills_pages(name: str, amount: str) -> bool:
    try:
        page = Quantity.parse(name.removeprefix("hugepages-"))
    except ValueError:
        return False
    return page.sign > 0 and page.milli_value % 1000 == 0 and Quantity.parse(amount).value % page.value == 0


def _validate_claim_uses(claims: list[Object], path: Path, pod_claims: Collection[str]) -> Errors:
    """A container uses a claim either whole, or request by request."""
    used: dict[str, set[str]] = {}
    known = f": {', '.join(sorted(pod_claims))}" if pod_claims else " which is empty"
    for index, claim in enumerate(claims):
        name, request, at = claim["name"], claim.get("request", ""), path[index]
        if not name:
            yield required(at)
            continue
        requests = used.setdefault(name, set())
        if "" in requests:
            yield duplicate(at, name)
        else:
            yield from formatted_if_set(request, at / "request", names.dns_label)
            if request in requests:
                yield duplicate(at, f"{name}/{request}")
            elif not request:
                yield from (duplicate(at, name) for _ in requests)
            requests.add(request)
        if name not in pod_claims:
            yield not_found(at, name, f"must be one of the names in pod.spec.resourceClaims{known}")


def validate_pod_claims(claims: list[Object], path: Path) -> Errors:
    seen = set()
    for index, claim in enumerate(claims):
        name, at = claim["name"], path[index]
        if not name:
            yield required(at / "name")
        elif name in seen:
            yield duplicate(at / "name", name)
        else:
            yield from formatted(name, at / "name", names.dns_label)
        seen.add(name)
        if why := _WRONG_SOURCE_COUNTS.get(len(claim.keys() & _CLAIM_SOURCES)):
            yield invalid(at, go_struct("core.v1.PodResourceClaim", claim), why)
        yield from validate_fields(claim, at, _CLAIM_SOURCES)


def validate_resize_policy(policies: list[Object], path: Path, restart_policy: str) -> Errors:
    seen = set()
    for index, policy in enumerate(policies):
        name, restart = policy["resourceName"], policy["restartPolicy"]
        if name in seen:
            yield duplicate(path[index], name)
        seen.add(name)
        yield from present_and_one_of(name, path, QOS_RESOURCES)
        yield from present_and_one_of(restart, path, ("NotRequired", "RestartContainer"))
        if restart_policy == "Never" and restart != "NotRequired":
            earlier, later = (f"must be 'NotRequired' when {of}`restartPolicy` is 'Never'" for of in ("", "pod "))
            yield invalid(path, restart, names.Revised(earlier, later, "1.36"))


def validate_pod_resources(spec: Object, path: Path, pod_claims: frozenset[str], features: Features) -> Errors:
    """`path` is that of the pod's `resources`."""
    if is_windows(spec) and features.since("1.34"):
        yield forbidden(path, "may not be set for a windows pod")
        return
    if "claims" in spec["resources"]:
        yield forbidden(path / "claims", "claims may not be set for Resources at pod-level")
    yield from validate_requirements(spec["resources"], path, pod_claims, _validate_pod_resource_name)
    yield from _validate_covers_containers(spec, path, features)


def _validate_pod_resource_name(name: str, path: Path) -> list[FieldError]:
    errors = validate_resource_name(name, path)
    if errors or is_pod_level_resource(name):
        return errors
    return [not_supported(path, name, ("cpu", "hugepages-", "memory"))]


def _validate_covers_containers(spec: Object, path: Path, features: Features) -> Errors:
    for side in ("requests", "limits") if features.since("1.34") else ("requests",):
        own = parse_amounts(spec["resources"].get(side))
        for name, total in container_totals({"spec": spec}, side).items():
            if not features.since("1.34"):
                own.setdefault(name, Quantity.from_int(0))
            if name in own and total > own[name] and (side == "requests" or is_huge_pages(name)):
                why = f"must be greater than or equal to aggregate container {side} of {total}"
                yield invalid((path / side)[name], str(own[name]), why)
    limits = parse_amounts(spec["resources"].get("limits"))
    for index, container in enumerate(spec.get("containers") or ()):
        for name, limit in parse_amounts(dig(container, "resources", "limits")).items():
            if name in limits and limit > limits[name]:
                why = f"must be less than or equal to pod limits of {limits[name]}"
                yield invalid((path / "containers")[index][name] / "limits", str(limit), why)
