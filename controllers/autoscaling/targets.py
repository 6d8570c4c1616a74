"""The objects that an autoscaler names, and the pods of the one that it scales."""

from typing import NamedTuple

from ...registry.catalog.catalog import Catalog
from ...registry.catalog.resource import Resource
from ...registry.meta.objects import Object, split_api_version
from ...registry.meta.selectors import Selector


class Pods(NamedTuple):
    namespace: str
    selector: Selector
    found: list[Object]


def resource_of(catalog: Catalog, reference: Object) -> Resource:
    """In its preferred version. Raises LookupError."""
    group = split_api_version(reference.get("apiVersion", ""))[0]
    served = (resource for version in catalog.versions(group) for resource in catalog.resources(group, version))
    if (found := next((resource for resource in served if resource.kind == reference["kind"]), None)) is None:
        raise LookupError(f'no matches for kind "{reference["kind"]}" in group "{group}"')
    return found
