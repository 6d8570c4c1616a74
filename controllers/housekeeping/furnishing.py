"""The base of the controllers that keep one object in every namespace."""

from abc import abstractmethod

import orjson

from ...registry.meta.objects import Object
from ...storage.record import Change, key_of
from ..runtime.controller import Controller


class Furnisher(Controller[str]):
    resource: str
    object_name: str

    def watch(self) -> None:
        self._namespaces = self.follow("namespaces")
        self.log.listen(self.resource, self._changed)

    def _changed(self, change: Change) -> None:
        namespace, _, name = change.key.partition("/")
        if name == self.object_name:
            self.enqueue(namespace)

    async def sync(self, key: str) -> None:
        namespace = self._namespaces.get("", key)
        if namespace and namespace["status"]["phase"] == "Active":
            record = self.log.get(self.resource, key_of(key, self.object_name))
            await self.furnish(key, orjson.loads(record.data) if record else None)

    @abstractmethod
    async def furnish(self, namespace: str, present: Object | None) -> None: ...
