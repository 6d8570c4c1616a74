"""Every namespace has a service account named `default`."""

from collections.abc import Iterator

from ...registry.meta.objects import Object
from ...storage.log import Log
from .furnishing import Furnisher


class ServiceAccountController(Furnisher):
    component = "service-account-controller"
    resource = "serviceaccounts"
    object_name = "default"

    async def furnish(self, namespace: str, present: Object | None) -> None:
        if present is None:
            await self.client.create(self.resource, _account(namespace))


def seed(*, log: Log) -> Iterator[Object]:
    return (_account(record.key) for record in log.records("namespaces"))


def _account(namespace: str) -> Object:
    meta = {"name": ServiceAccountController.object_name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": meta}
