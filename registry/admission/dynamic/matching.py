"""Which requests a webhook, a policy or a binding applies to."""

from collections.abc import Iterator, Sequence

from ...catalog.catalog import Catalog
from ...catalog.resource import Endpoint
from ...meta.objects import Object, dig
from ...meta.selectors import Selector
from ...rest.informer import InformerFactory
from ..namespace_lifecycle import existing_namespace
from ..plugin import CREATE, UPDATE, Attributes
from .lookups import Lookups

_EVENT_GROUPS = ("", "events.k8s.io")


class Criteria:
    def __init__(self, settings: Object, rules: Sequence[Object] | None, excluded: Sequence[Object] = ()) -> None:
        """`settings` has the selectors and the match policy. If `rules` is None, any resource will do."""
        self._namespaces = Selector.of(settings.get("namespaceSelector") or {})
        self._objects = Selector.of(settings.get("objectSelector") or {})
        self._equivalent = settings.get("matchPolicy") == "Equivalent"
        self._rules, self._excluded = rules, excluded

    def match(self, attributes: Attributes, lookups: Lookups) -> Endpoint | None:
        """The endpoint that a rule names: the request's own, or another version of it. May raise NotFound."""
        endpoint = (
            attributes.request.endpoint
            if self._rules is None
            else self._named_by(self._rules, attributes, lookups.catalog)
        )
        if endpoint is None or self._named_by(self._excluded, attributes, lookups.catalog):
            return None
        versions = (version for version in (attributes.obj, attributes.old) if version and "metadata" in version)
        if self._objects and not any(self._objects.matches(_labels(version)) for version in versions):
            return None
        if self._namespaces and (labels := _namespace_labels(attributes, lookups.informer)) is not None:
            return endpoint if self._namespaces.matches(labels) else None
        return endpoint

    def _named_by(self, rules: Sequence[Object], attributes: Attributes, catalog: Catalog) -> Endpoint | None:
        own = attributes.request.endpoint
        fitting = [rule for rule in rules if _fits_any_version(rule, attributes)]
        if any(_names_version(rule, own) for rule in fitting):
            return own
        others = (other for rule in fitting for other in _equivalents(own, catalog) if _names_version(rule, other))
        return next(others, None) if self._equivalent else None


def _labels(obj: Object | None) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def _namespace_labels(attributes: Attributes, informer: InformerFactory) -> dict[str, str] | None:
    if attributes.resource == "namespaces" and not attributes.subresource and attributes.operation in (CREATE, UPDATE):
        return _labels(attributes.obj)
    if attributes.namespace:
        return _labels(existing_namespace(attributes, informer))
    return _labels(attributes.old) if attributes.resource == "namespaces" else None


def _lists(values: list[str], value: str) -> bool:
    return value in values or "*" in values


def _fits_any_version(rule: Object, attributes: Attributes) -> bool:
    resource = attributes.request.endpoint.resource
    named = (entry.partition("/") for entry in rule["resources"])
    return (
        _lists(rule["operations"], attributes.operation)
        and any(name in ("*", resource.plural) and part in ("*", attributes.subresource) for name, _, part in named)
        and rule["scope"] in ("*", "Namespaced" if resource.namespaced else "Cluster")
        and (not rule.get("resourceNames") or attributes.name in rule["resourceNames"])
    )


def _names_version(rule: Object, endpoint: Endpoint) -> bool:
    return _lists(rule["apiGroups"], endpoint.resource.group) and _lists(rule["apiVersions"], endpoint.resource.version)


def _equivalents(endpoint: Endpoint, catalog: Catalog) -> Iterator[Endpoint]:
    resource = endpoint.resource
    for group in _EVENT_GROUPS if resource.storage == "events" else (resource.group,):
        for version in catalog.versions(group):
            other = catalog.at(group, version, resource.plural)
            if other and endpoint.subresource in other.endpoints:
                yield other.endpoints[endpoint.subresource]
