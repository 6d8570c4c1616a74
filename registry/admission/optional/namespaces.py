"""Two older answers to a write into a missing namespace."""

from ...catalog.resource import Endpoint
from ...meta.errors import ApiError
from ...rest.client import Client
from ...rest.informer import InformerFactory
from ..namespace_lifecycle import existing_namespace
from ..plugin import CONNECT, CREATE, Attributes, Plugin


class NamespaceAutoProvision(Plugin):
    def __init__(self, informer: InformerFactory, *, client: Client) -> None:
        super().__init__(informer)
        self.client = client

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return endpoint.resource.namespaced and operation == CREATE

    async def mutate(self, attributes: Attributes) -> None:
        if attributes.request.dry_run or self.informer("namespaces").get("", attributes.namespace):
            return
        try:
            await self.client.create("namespaces", {"metadata": {"name": attributes.namespace}})
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise (error if error.code == 403 else attributes.forbid(error.message)) from None


class NamespaceExists(Plugin):
    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return endpoint.resource.namespaced and operation != CONNECT

    async def validate(self, attributes: Attributes) -> None:
        existing_namespace(attributes, self.informer)
