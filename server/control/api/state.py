"""Objects as they are and were: snapshots, and one object's revisions."""

from typing import Any

import orjson

from ....registry.catalog.stored_version import check_can_open
from ....registry.meta import errors
from ....registry.meta.objects import Object
from ....registry.meta.users import ADMIN
from ....registry.rest.client import Client
from ....storage.record import key_of
from .. import snapshot
from ..snapshot import Snapshot
from .base import Controls


class StateControls(Controls):
    async def snapshot(self) -> Snapshot:
        return Snapshot.of(self._log, self._registry.features.version)

    async def restore(self, saved: Snapshot) -> None:
        check_can_open(saved.kubernetes_version, self._registry.features.version, "the snapshot")
        async with self._controllers.paused():
            await snapshot.restore(self._log, saved)
            await self._registry.upgrade_from(saved.kubernetes_version)

    async def get(self, resource: str, name: str, namespace: str = "default") -> Object:
        return await Client(self._registry.catalog, ADMIN, "").get(resource, namespace, name)

    async def history(self, resource: str, name: str, namespace: str = "default") -> list[tuple[int, Any]]:
        """Each retained revision with the object, which is None for a deletion."""
        found, history = self._registry.catalog.named(resource), self._log.history
        key = key_of(namespace if found.namespaced else "", name)
        changes = [
            change for change in history.since(found.storage, history.oldest(found.storage)) if change.key == key
        ]
        oldest = changes[0].before if changes else self._log.get(found.storage, key)
        states = [(change.revision, change.after) for change in changes]
        if oldest:
            states.insert(0, (oldest.revision, oldest))
        if not states:
            raise errors.not_found(found.qualified, name)
        return [(revision, record and orjson.loads(record.data)) for revision, record in states]
