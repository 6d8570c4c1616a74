"""Which resources a cluster serves, and how people and programs name them."""

import re
from collections.abc import Callable, Iterable, Iterator

from ..gocompat.text import quote
from ..meta.errors import ApiError
from ..schema.table import table_of
from ..versions.features import Features
from .resource import Resource

_VERSION = re.compile(r"v(\d+)(?:(alpha|beta)(\d+))?")


def version_rank(version: str) -> tuple[int, int, int, str]:
    """Sorts as Kubernetes prefers: stable before beta before alpha, higher numbers first, then any other name."""
    match = _VERSION.fullmatch(version)
    if match is None:
        return 3, 0, 0, version
    return (None, "beta", "alpha").index(match[2]), -int(match[1]), -int(match[3] or 0), ""


class Catalog:
    def __init__(self, features: Features) -> None:
        self.features = features
        self.table = table_of(features.version)
        self.generation = 0  # rises with every change, for caches of discovery and OpenAPI
        self.listeners: list[Callable[[], None]] = []
        self._groups: dict[str, dict[str, dict[str, Resource]]] = {}
        self._fixed_groups: list[str] = []
        self._by_full_name: dict[str, Resource] = {}  # as the controllers name a resource in every write

    def add(self, resources: Iterable[Resource], *, fixed: bool = False) -> None:
        """Serve these, in place of any with the same path. Groups that are `fixed` come first, in the order added."""
        for resource in resources:
            if fixed and resource.group not in self._fixed_groups:
                self._fixed_groups.append(resource.group)
            self._groups.setdefault(resource.group, {}).setdefault(resource.version, {})[resource.plural] = resource
        self._changed()

    def remove(self, resources: Iterable[Resource]) -> None:
        for resource in resources:
            if self.at(resource.group, resource.version, resource.plural) is resource:
                versions = self._groups[resource.group]
                del versions[resource.version][resource.plural]
                if not versions[resource.version]:
                    del versions[resource.version]
                if not versions:
                    del self._groups[resource.group]
        self._changed()

    def _changed(self) -> None:
        self.generation += 1
        self._by_full_name.clear()
        for listener in list(self.listeners):
            listener()

    def at(self, group: str, version: str, plural: str) -> Resource | None:
        try:
            return self._groups[group][version][plural]
        except KeyError:
            return None

    def groups(self) -> list[str]:
        return self._fixed_groups + sorted(self._groups.keys() - set(self._fixed_groups))

    def versions(self, group: str) -> list[str]:
        """The preferred one first."""
        return sorted(self._groups.get(group, ()), key=version_rank)

    def resources(self, group: str, version: str) -> list[Resource]:
        return list(self._groups.get(group, {}).get(version, {}).values())

    def __iter__(self) -> Iterator[Resource]:
        """Every version of every resource, in order of preference."""
        for group in self.groups():
            for version in self.versions(group):
                yield from self.resources(group, version)

    def stored(self) -> list[Resource]:
        """Each resource that has stored objects, once, in its preferred version."""
        found: dict[str, Resource] = {}
        for resource in self:
            if "watch" in resource.facts["verbs"]:
                found.setdefault(resource.storage, resource)
        return list(found.values())

    def of_kind(self, api_version: str, kind: str) -> Resource | None:
        group, _, version = api_version.rpartition("/")
        return next((resource for resource in self.resources(group, version) if resource.kind == kind), None)

    def named(self, name: str) -> Resource:
        """By any name that kubectl takes: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`."""
        if name in self._by_full_name:
            return self._by_full_name[name]
        word, _, qualifier = name.lower().partition(".")
        for version in self.versions(qualifier):
            if resource := self.at(qualifier, version, word):
                return self._by_full_name.setdefault(name.lower(), resource)
        fitting = [resource for resource in self if _fits(resource, qualifier)]
        by_name = (r for r in fitting if word in (r.plural, r.facts.get("singularName"), r.kind.lower()))
        by_short_name = (r for r in fitting if word in r.facts.get("shortNames", ()))
        if resource := next(by_name, None) or next(by_short_name, None):
            return resource
        raise ApiError(404, "NotFound", f"the server doesn't have a resource type {quote(name)}")


def _fits(resource: Resource, qualifier: str) -> bool:
    return resource.group.startswith(qualifier) or f"{resource.version}.{resource.group}".startswith(qualifier)
