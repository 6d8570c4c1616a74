"""`data.inventory`: the objects of the kinds that the Config and the SyncSets name."""

from ....storage.log import Log
from ....storage.record import Record
from ...catalog.catalog import Catalog
from ...catalog.resource import Resource
from ...meta.errors import ApiError
from ...meta.objects import Object, join_api_version
from ...rest.informer import InformerFactory
from ..config import excludes, synced_kinds
from ..errors import RuleError
from ..mutable import Mutable, metadata_text
from ..rego.server import Inventory


def inventory_path(obj: Object) -> tuple[str, ...]:
    namespace = metadata_text(obj, "namespace")
    place = ("namespace", namespace) if namespace else ("cluster",)
    return *place, obj["apiVersion"], obj["kind"], metadata_text(obj, "name")


def namespace_of(obj: Object) -> str:
    """The one by which it is excluded: a Namespace is its own."""
    return metadata_text(Mutable(obj).scope, "name") or metadata_text(obj, "namespace")


class SyncedObjects:
    """Always current, and read only when a policy needs them."""

    def __init__(self, log: Log, catalog: Catalog, informer: InformerFactory) -> None:
        self._log = log
        self._catalog = catalog
        self._informer = informer
        self._read: dict[Resource, dict[str, tuple[Record, Object]]] = {}

    async def current(self) -> Inventory:
        kinds = synced_kinds(self._informer)
        served = (self._catalog.of_kind(join_api_version(group, version), kind) for group, version, kind in kinds)
        try:
            self._read = {resource: await self._reread(resource) for resource in filter(None, served)}
        except ApiError as error:
            raise RuleError(f"unable to sync data.inventory: {error}") from error
        objects = (obj for by_key in self._read.values() for _, obj in by_key.values())
        return {inventory_path(obj): obj for obj in objects if not excludes(self._informer, "sync", namespace_of(obj))}

    async def _reread(self, resource: Resource) -> dict[str, tuple[Record, Object]]:
        known, records = self._read.get(resource, {}), list(self._log.records(resource.storage))
        kept = {each.key: known[each.key] for each in records if each.key in known and known[each.key][0] is each}
        changed = [record for record in records if record.key not in kept]
        loaded = zip(changed, await resource.load(changed), strict=True)
        return kept | {record.key: (record, obj) for record, obj in loaded}
