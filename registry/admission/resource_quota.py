"""Charges a write to its namespace's quotas, or refuses it."""

from ..resources import Endpoint
from .plugin import CREATE, UPDATE, Attributes, Plugin


class ResourceQuota(Plugin):
    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        resource = endpoint.resource
        return operation in (CREATE, UPDATE) and resource.namespaced and "watch" in resource.facts["verbs"]

    async def validate(self, attributes: Attributes) -> None:
        if self.registry.mirror("resourcequotas").in_namespace(attributes.namespace):
            from ..quota.ledger import Ledger

            await self.registry.part(Ledger).charge(attributes)
