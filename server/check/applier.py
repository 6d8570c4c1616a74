"""Applies one manifest after another, and reports all that is wrong with each."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from ...manifests.field_paths import steps_of
from ...manifests.places import Manifest
from ...registry.assembly import Registry
from ...registry.catalog.resource import Resource
from ...registry.egress.dialer import SKIPPED
from ...registry.gocompat.text import quote
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, clone, dig
from ...registry.meta.users import ADMIN
from ...registry.rest.client import Client
from ...registry.schema.errors import DecodeError
from ...storage.record import key_of
from ..applying import apply_client_side, locate
from ..importing.stand_ins import namespace_named
from ..importing.writer import commit, edit_for
from .findings import Report, name_of
from .messages import UNMERGEABLE, faults_of, field_in
from .order import hooks_of


@dataclass(frozen=True)
class Options:
    """How the manifests will really be applied."""

    namespace: str = "default"
    field_manager: str = "kubectl"
    force_conflicts: bool = False
    client_side: bool = False


class Applier:
    def __init__(self, registry: Registry, options: Options, report: Report) -> None:
        self.stored: dict[Manifest, Object] = {}  # those that were accepted
        self._registry = registry
        self._options = options
        self._report = report
        self._first: dict[tuple[str, str], Manifest] = {}
        self._warnings: list[str] = []
        self._client = Client(registry.catalog, ADMIN, options.field_manager, self._warnings)

    async def make_namespaces(self, manifests: list[Manifest]) -> None:
        """Those that are missing, so that what is in them is checked all the same."""
        declared = {name_of(other.obj) for other in self._report.manifests if other.obj["kind"] == "Namespace"}
        for manifest in manifests:
            with suppress(ApiError):
                resource, obj = locate(self._registry, manifest.obj, self._options.namespace)
                name = obj["metadata"].get("namespace")
                if resource.namespaced and isinstance(name, str) and not self._registry.log.get("namespaces", name):
                    await commit(self._registry, [await edit_for(self._registry, namespace_named(name))])
                    if name not in declared and name != self._options.namespace:
                        why = f"namespaces {quote(name)} not found; add it, or name it with --namespace"
                        self._report.add("error", "NotFound", why, manifest, "metadata.namespace")

    async def apply(self, manifest: Manifest) -> None:
        self._warnings.clear()
        try:
            resource, obj = locate(self._registry, manifest.obj, self._options.namespace)
        except ApiError as error:
            self._report.add("error", "UnknownKind", self._with_served_version(manifest, error), manifest, "apiVersion")
            return
        try:
            await self._make_way(manifest, resource, obj)
            self.stored[manifest] = await self._write_known_fields(manifest, resource, obj)
        except ApiError as error:
            for message, field in faults_of(error):
                self._report.add("error", error.reason or "Invalid", message, manifest, field)
        for warning in self._warnings:
            if not warning.startswith(SKIPPED):
                self._report.add("warning", "Warning", warning, manifest, field_in(warning))

    def _with_served_version(self, manifest: Manifest, error: ApiError) -> str:
        served = next((found for found in self._registry.catalog if found.kind == manifest.obj["kind"]), None)
        return f"{error.message.rpartition('; ')[0]}; it is served in {served.api_version}" if served else error.message

    async def _make_way(self, manifest: Manifest, resource: Resource, obj: Object) -> None:
        """Helm deletes a hook before it makes it again."""
        namespace, name = _identity(resource, obj)
        first = self._first.setdefault((resource.storage, key_of(namespace, name)), manifest)
        if name and hooks_of(obj) and obj["kind"] not in ("Namespace", "CustomResourceDefinition"):
            if self._registry.log.get(resource.storage, key_of(namespace, name)):
                await self._client.delete(
                    resource, namespace, name, gracePeriodSeconds=0, propagationPolicy="Background"
                )
        elif name and first is not manifest:
            file, line, _ = first.place_of()
            self._report.add("warning", "Duplicate", f"it replaces the one at {file}:{line}", manifest)

    async def _write_known_fields(self, manifest: Manifest, resource: Resource, obj: Object) -> Object:
        """The server stops at an unknown field. All of those are reported, and the rest is tried without them."""
        if self._options.client_side or not _identity(resource, obj)[1]:
            return await self._write(resource, self._pruned(manifest, resource, obj))
        try:
            return await self._write(resource, obj)
        except ApiError as error:
            if not error.message.startswith(UNMERGEABLE) or (pruned := self._pruned(manifest, resource, obj)) is obj:
                raise
        return await self._write(resource, pruned)

    def _pruned(self, manifest: Manifest, resource: Resource, obj: Object) -> Object:
        unknown: list[str] = []
        with suppress(DecodeError):
            resource.endpoints[""].codec.decode(obj, unknown)
        pruned = clone(obj) if unknown else obj
        for path in unknown:
            self._report.add("error", "UnknownField", f"unknown field {quote(path)}", manifest, path)
            if steps := steps_of(path, pruned):
                parent: Any = reduce(getitem, steps[:-1], pruned)  # type: ignore[arg-type]
                del parent[steps[-1]]
        return pruned

    async def _write(self, resource: Resource, obj: Object) -> Object:
        namespace, name = _identity(resource, obj)
        if not name or "patch" not in resource.facts["verbs"]:
            return await self._client.create(resource, obj)
        if self._options.client_side:
            return await apply_client_side(self._client, resource, obj)
        # kubectl leaves managedFields out of a dump unless asked, and then nothing is known of the owners.
        live = self._registry.log.get(resource.storage, key_of(namespace, name))
        is_untracked = live is not None and b'"managedFields"' not in live.data
        return await self._client.apply(resource, obj, force=self._options.force_conflicts or is_untracked)


def _identity(resource: Resource, obj: Object) -> tuple[str, str]:
    namespace, name = (dig(obj, "metadata", field) or "" for field in ("namespace", "name"))
    if not isinstance(namespace, str) or not isinstance(name, str):
        raise ApiError(400, "BadRequest", f"metadata.{'namespace' if isinstance(name, str) else 'name'}: must be text")
    return namespace if resource.namespaced else "", name
