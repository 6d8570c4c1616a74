"""Empties a deleted namespace, its pods first, and then lets it go."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

import orjson

from ...registry.bootstrap.api_services import API_SERVICES
from ...registry.catalog.resource import Resource
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, dig
from ...storage.log import ALL_RESOURCES
from ...storage.record import Change, Record
from ..runtime.conditions import with_condition
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from ..runtime.selection import select

_FINALIZER = "kubernetes"
_ALL_WELL = {
    "NamespaceDeletionDiscoveryFailure": ("ResourcesDiscovered", "All resources successfully discovered"),
    "NamespaceDeletionGroupVersionParsingFailure": ("ParsedGroupVersions", "All legacy kube types successfully parsed"),
    "NamespaceDeletionContentFailure": (
        "ContentDeleted",
        "All content successfully deleted, may be waiting on finalization",
    ),
    "NamespaceContentRemaining": ("ContentRemoved", "All content successfully removed"),
    "NamespaceFinalizersRemaining": ("ContentHasNoFinalizers", "All content-preserving finalizers finished"),
}

Content = dict[Resource, list[Record]]


class NamespaceController(Controller[str]):
    component = "namespace-controller"

    def watch(self) -> None:
        self._namespaces = self.follow("namespaces")
        self.log.listen(ALL_RESOURCES, self._content_changed)
        self._api_services = self.informer(API_SERVICES)
        self._api_services.observers.append(self._api_service_changed)

    def _api_service_changed(self, old: Object | None, new: Object | None) -> None:
        for name in filter(self._terminating, self._namespaces.objects) if old and _is_orphaned(old) else ():
            self.enqueue(name)

    def _content_changed(self, change: Change) -> None:
        name = change.key.rpartition("/")[0]
        if self._terminating(name):
            self.enqueue(name)

    def _terminating(self, name: str) -> Object | None:
        found = self._namespaces.get("", name)
        return found if found and is_leaving(found) and found["spec"].get("finalizers") else None

    def _content(self, name: str) -> Content:
        log, used = self.log, set(self.log.resources())
        resources = (found for found in self.catalog.stored() if found.namespaced and found.storage in used)
        return {resource: records for resource in resources if (records := select(log, resource.storage, name))}

    def size(self, key: str) -> int:
        return sum(map(len, self._content(key).values())) if self._terminating(key) else 0

    async def sync(self, key: str) -> None:
        if not self._terminating(key):
            return
        refusals, content = [], self._content(key)
        # What protects a pod, such as a NetworkPolicy, must outlast it.
        for resource, records in (_pods_in(content) or content).items():
            try:
                await self.each(records, partial(self._remove, resource))
            except ApiError as error:
                refusals.append(error)
        if namespace := self._terminating(key):
            await self._conclude(namespace, refusals)
        if refusals:
            raise refusals[0]

    async def _remove(self, resource: Resource, record: Record) -> None:
        meta = orjson.loads(record.data)["metadata"]
        if "deletionTimestamp" not in meta:
            with unless_gone():
                await self.client.delete(resource, meta["namespace"], meta["name"], propagationPolicy="Background")

    async def _conclude(self, namespace: Object, refusals: list[ApiError]) -> None:
        name = namespace["metadata"]["name"]
        left = self._content(name)
        # The real controller reports nothing as remaining while it waits for pods.
        troubles = dict(_troubles({} if _pods_in(left) else left, refusals))
        if stale := self._api_services.derived(_stale_versions):
            troubles["NamespaceDeletionDiscoveryFailure"] = "DiscoveryFailed", _discovery_failure(stale)
        conditions = namespace["status"].get("conditions") or []
        for kind, all_well in _ALL_WELL.items():
            reason, message = troubles.get(kind, all_well)
            condition = {"type": kind, "status": str(kind in troubles), "reason": reason, "message": message}
            conditions = with_condition(conditions, condition | {"lastTransitionTime": self.clock.timestamp()})
        namespace = await self.write_status("namespaces", namespace, namespace["status"] | {"conditions": conditions})
        # Looked at again, since a create that was admitted just before the deletion may only now be stored.
        if _FINALIZER in namespace["spec"]["finalizers"] and not stale and not self._content(name):
            others = [finalizer for finalizer in namespace["spec"]["finalizers"] if finalizer != _FINALIZER]
            await self.client.update("namespaces", namespace | {"spec": {"finalizers": others}}, "finalize")


def _is_orphaned(api_service: Object) -> bool:
    """Of the ways to be unavailable only this one counts, since a scripted pod never answers."""
    return bool(dig(condition_of(api_service, "Available"), "reason") == "ServiceNotFound")


def _stale_versions(api_services: Collection[Object]) -> list[str]:
    specs = (found["spec"] for found in api_services if _is_orphaned(found))
    return sorted(f"{spec.get('group', '')}/{spec['version']}" for spec in specs)


def _discovery_failure(versions: list[str]) -> str:
    causes = ", ".join(f"{version}: stale GroupVersion discovery: {version}" for version in versions)
    lack = "unable to retrieve the complete list of server APIs"
    return f"Discovery failed for some groups, {len(versions)} failing: {lack}: {causes}"


def _pods_in(content: Content) -> Content:
    return {resource: records for resource, records in content.items() if resource.storage == "pods"}


def _troubles(left: Content, refusals: list[ApiError]) -> Iterator[tuple[str, tuple[str, str]]]:
    if refusals:
        why = f"Failed to delete all resource types, {len(refusals)} remaining: {', '.join(sorted(map(str, refusals)))}"
        yield "NamespaceDeletionContentFailure", ("ContentDeletionFailed", why)
    metas = {resource: [orjson.loads(record.data)["metadata"] for record in left[resource]] for resource in left}
    # What is not marked yet is about to be deleted, or was refused.
    held = {resource: found for resource, found in metas.items() if all("deletionTimestamp" in meta for meta in found)}
    if held:
        counts = sorted(f"{found.plural}.{found.group} has {len(held[found])} resource instances" for found in held)
        yield "NamespaceContentRemaining", ("SomeResourcesRemain", f"Some resources are remaining: {', '.join(counts)}")
    if finalizers := Counter(name for found in held.values() for meta in found for name in meta.get("finalizers", ())):
        counts = sorted(f"{name} in {count} resource instances" for name, count in finalizers.items())
        why = f"Some content in the namespace has finalizers remaining: {', '.join(counts)}"
        yield "NamespaceFinalizersRemaining", ("SomeFinalizersRemain", why)
