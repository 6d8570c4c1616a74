"""Makes one of the API server's own objects again if it is missing, and undoes edits to flow control's defaults."""

from collections.abc import Iterable

import orjson

from ...storage.log import Edit, Log
from ..catalog.catalog import Catalog
from ..catalog.resource import Resource
from ..gocompat.booleans import BOOLEANS
from ..meta.clock import Clock
from ..meta.errors import ApiError
from ..meta.names import new_uid
from ..meta.objects import Object, annotations_of
from ..meta.users import API_SERVER
from ..rest import records
from ..rest.client import Client
from .flow_control import AUTOUPDATE, SPEC_MANAGER
from .network import DEFAULT_RANGE_MANAGER, DEFAULT_RANGE_READY
from .placeholder import NOW, PORT
from .planting import completed

_WITH_LOOPBACK = ("Endpoints", "EndpointSlice")  # an address that validation would refuse
_GIVEN = ("name", "namespace", "labels", "annotations", "finalizers")


class Mender:
    def __init__(self, *, log: Log, clock: Clock, catalog: Catalog) -> None:
        self._log = log
        self._clock = clock
        self._catalog = catalog

    async def mend(self, storage: str, templates: Iterable[Object]) -> bool:
        """Those of the templates that are of this resource. Returns whether no write was refused."""
        is_whole = True
        for template in templates:
            resource = self._catalog.of_kind(template["apiVersion"], template["kind"])
            try:
                if resource and resource.storage == storage:
                    await self._mend(resource, self._filled(template))
            except ApiError:
                is_whole = False
        return is_whole

    def _filled(self, template: Object) -> Object:
        data = completed(self._catalog, template).data.replace(NOW.encode(), self._clock.timestamp().encode())
        wanted: Object = orjson.loads(data.replace(b"%d" % PORT, self._log.settings.get("port", "443").encode()))
        return wanted

    async def _mend(self, resource: Resource, wanted: Object) -> None:
        if record := self._log.get(resource.storage, records.key_for(wanted)):
            if AUTOUPDATE in annotations_of(wanted):
                await self._reset(resource, orjson.loads(record.data), wanted["spec"])
        elif wanted["kind"] in _WITH_LOOPBACK:
            wanted["metadata"]["uid"] = new_uid()
            edit = Edit(resource.storage, records.key_for(wanted), records.builder(resource, wanted))
            await self._log.write_together(lambda: [edit])
        else:
            await self._create(resource, wanted)

    async def _create(self, resource: Resource, wanted: Object) -> None:
        meta = {field: value for field, value in wanted["metadata"].items() if field in _GIVEN}
        head = {"apiVersion": wanted["apiVersion"], "kind": wanted["kind"]}
        manager = SPEC_MANAGER if AUTOUPDATE in annotations_of(wanted) else "kube-apiserver"
        await self._client(manager).create(resource, head | {"metadata": meta, "spec": wanted["spec"]})
        if wanted["kind"] == "ServiceCIDR" and "finalizers" not in meta:  # or else its controller reports on it
            ready = DEFAULT_RANGE_READY | {"lastTransitionTime": self._clock.timestamp()}
            status = head | {"metadata": {"name": meta["name"]}, "status": {"conditions": [ready]}}
            await self._client(DEFAULT_RANGE_MANAGER).apply(resource, status, force=True, subresource="status")

    async def _reset(self, resource: Resource, obj: Object, spec: Object) -> None:
        """Unless its annotation forbids it. One that has lost the annotation is the user's once it has been edited."""
        meta, annotations = obj["metadata"], annotations_of(obj)
        is_kept = BOOLEANS.get(annotations.get(AUTOUPDATE, ""), meta["generation"] == 1)
        revised = obj | {"metadata": meta | {"annotations": annotations | {AUTOUPDATE: str(is_kept).lower()}}}
        revised["spec"] = spec if is_kept else obj["spec"]
        if revised != obj:
            await self._client(SPEC_MANAGER).update(resource, revised)

    def _client(self, manager: str) -> Client:
        return Client(self._catalog, API_SERVER, manager)
