"""The objects that a binding hands to its policy as `params`."""

from ...catalog.catalog import Catalog
from ...catalog.resource import Resource
from ...meta.objects import Object, labels_of, split_api_version
from ...meta.selectors import Selector
from ...rest.informer import Informer, InformerFactory


class Misconfigured(Exception):
    """The policy's failure policy decides what follows."""


def parameter_resource(catalog: Catalog, kind: Object | None) -> Resource | None:
    if kind is None:
        return None
    resource = catalog.of_kind(kind["apiVersion"], kind["kind"])
    if resource is None or "watch" not in resource.facts["verbs"]:
        group, version = split_api_version(kind["apiVersion"])
        raise Misconfigured(
            f"failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind['kind']}'"
        )
    return resource


async def find_parameters(
    informer: InformerFactory, resource: Resource | None, reference: Object | None, namespace: str
) -> list[Object | None]:
    """The policy runs once with each. `namespace` is the request's."""
    if resource is None or reference is None:
        return [None]
    if resource.namespaced:
        namespace = reference.get("namespace") or namespace
        if not namespace:
            raise Misconfigured(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources"
            )
    elif reference.get("namespace"):
        raise Misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
    found = _select(informer(resource.storage), reference, namespace if resource.namespaced else "")
    if not found and reference["parameterNotFoundAction"] == "Deny":
        raise Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction")
    return [*await resource.scheme.convert_all(found, resource.api_version)]


def _select(informer: Informer, reference: Object, namespace: str) -> list[Object]:
    if name := reference.get("name"):
        return [obj] if (obj := informer.get(namespace, name)) else []
    selector = Selector.of(reference["selector"])
    chosen = (obj for obj in informer.in_namespace(namespace) if selector.matches(labels_of(obj)))
    return sorted(chosen, key=lambda obj: obj["metadata"]["name"])
