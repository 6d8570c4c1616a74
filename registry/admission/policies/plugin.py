"""The plugin that enforces policies through their bindings."""

from ...catalog.resource import Endpoint
from ..dynamic.plugin import GROUP, ConfiguredPlugin
from ..plugin import Attributes

POLICIES = f"validatingadmissionpolicies.{GROUP}"
_REVIEW_GROUPS = ("authentication.k8s.io", "authorization.k8s.io")


class ValidatingAdmissionPolicy(ConfiguredPlugin):
    configured_by = "validatingadmissionpolicybindings"

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return super().handles(endpoint, operation) and endpoint.resource.group not in _REVIEW_GROUPS

    async def validate(self, attributes: Attributes) -> None:
        if self.configurations.objects:
            from .enforcement import bindings_by_policy, enforce, policies_of

            policies = self.informer(POLICIES).derived(policies_of)
            await enforce(policies, self.configurations.derived(bindings_by_policy), attributes, self.lookups)
