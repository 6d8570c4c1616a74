"""Charges a write to its namespace's quotas, or refuses it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..catalog.resource import Endpoint
from ..rest.informer import InformerFactory
from .plugin import CREATE, UPDATE, Attributes, Plugin

if TYPE_CHECKING:
    from .quota_ledger import Ledger


class ResourceQuota(Plugin):
    def __init__(self, informer: InformerFactory, *, quota_ledger: Callable[[], "Ledger"]) -> None:
        super().__init__(informer)
        self.quota_ledger = quota_ledger
        self.needs = informer("resourcequotas").objects

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        resource = endpoint.resource
        return operation in (CREATE, UPDATE) and resource.namespaced and "watch" in resource.facts["verbs"]

    async def validate(self, attributes: Attributes) -> None:
        if self.informer("resourcequotas").in_namespace(attributes.namespace):
            await self.quota_ledger().charge(attributes)
