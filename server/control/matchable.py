"""Refuses a rule that nothing could ever match, since a test that relies on it would pass without testing."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from ...controllers.pods import PodFilter, lasting_containers
from ...registry.catalog.catalog import Catalog
from ...registry.catalog.resource import Resource
from ...registry.gocompat.text import quote
from ...registry.meta.names import Format, dns_label, dns_subdomain, path_segment
from ...registry.meta.objects import Object

if TYPE_CHECKING:
    from .rules import Match


def check_requests(match: "Match", catalog: Catalog) -> None:
    """Raises ValueError, or ApiError for a resource that is not served."""
    name, slash, subresource = (match.resource or "").partition("/")
    if slash and match.subresource not in (None, subresource):
        raise _never(f"{match.resource} and the subresource {match.subresource} contradict each other")
    resource = None if match.resource is None else catalog.named(name)
    verbs = match.verbs
    if resource or match.subresource:
        _check_endpoint(catalog, resource, subresource if slash else match.subresource, verbs)
    if match.namespace:
        _check_namespace(match.namespace)
        if resource and not resource.namespaced and resource.storage != "namespaces":
            raise _never(f"{resource.qualified} are in no namespace")
    if match.name:
        _check_name(match.name, resource, verbs)
    if match.user == "":
        raise _never("no user has an empty name")


def _check_endpoint(
    catalog: Catalog, resource: Resource | None, subresource: str | None, verbs: Collection[str] | None
) -> None:
    versions = [served for served in catalog if resource is None or served.storage == resource.storage]
    endpoints = [endpoint for served in versions for endpoint in served.endpoints.values()]
    chosen = [endpoint for endpoint in endpoints if subresource in (None, endpoint.subresource)]
    if not chosen:
        known = _listed(endpoint.subresource for endpoint in endpoints)
        raise _never(f"there is no subresource {quote(subresource or '')}, only {known}")
    possible = {verb for endpoint in chosen for verb in endpoint.verbs}
    if verbs and possible.isdisjoint(verbs):
        raise _never(f"the verbs there are {_listed(possible)}")


def _check_name(name: str, resource: Resource | None, verbs: Collection[str] | None) -> None:
    _check_format("name", name, path_segment)
    if "*" in name and not (resource and resource.group == "rbac.authorization.k8s.io"):
        raise _never(f"the name {quote(name)} is compared whole, and not as a pattern")
    if verbs and {*verbs} == {"deletecollection"}:
        raise _never("a deletecollection has no name")


def check_metric(metric: str, namespace: str | None) -> None:
    _check_namespace(namespace)
    if not metric:
        raise _never("no metric has an empty name")


def _check_namespace(namespace: str | None) -> None:
    if namespace is not None:
        _check_format("namespace", namespace, dns_label)


def check_pods(chosen: PodFilter, container: str | None, existing: Iterable[Object]) -> None:
    """A rule may be for pods to come. But if it singles out some that exist, one of them must have the container."""
    _check_namespace(chosen.namespace)
    if chosen.name is not None and "[" not in chosen.name:
        _check_format("name", chosen.name.replace("*", "a").replace("?", "a"), dns_subdomain)
    if container is None:
        return
    _check_format("container", container, dns_label)
    names = {found["name"] for pod in filter(chosen.matches, existing) for found in lasting_containers(pod)}
    if (chosen.name or chosen.labels) and names and container not in names:
        raise _never(f"those pods have no container {quote(container)}, only {_listed(names)}")


def _check_format(what: str, text: str, faults_of: Format) -> None:
    if faults := faults_of(text):
        raise _never(f"the {what} {quote(text)} is not valid: {faults[0]}")


def _listed(words: Iterable[str]) -> str:
    return ", ".join(sorted({*words} - {""})) or "none"


def _never(why: str) -> ValueError:
    return ValueError(f"the rule could never match: {why}")
