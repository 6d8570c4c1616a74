"""The two plugins that carry out policies through their bindings."""

from ...catalog.resource import Endpoint
from ..dynamic.plugin import GROUP, ConfiguredPlugin
from ..plugin import DELETE, Attributes

_REVIEW_GROUPS = ("authentication.k8s.io", "authorization.k8s.io")


class _PolicyPlugin(ConfiguredPlugin):
    policies: str

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        return super().handles(endpoint, operation) and endpoint.resource.group not in _REVIEW_GROUPS


class MutatingAdmissionPolicy(_PolicyPlugin):
    configured_by = "mutatingadmissionpolicybindings"
    policies = f"mutatingadmissionpolicies.{GROUP}"

    def handles(self, endpoint: Endpoint, operation: str) -> bool:
        is_on = endpoint.resource.features.on("MutatingAdmissionPolicy")
        return is_on and operation != DELETE and super().handles(endpoint, operation)

    async def mutate(self, attributes: Attributes) -> None:
        from .bindings import bindings_by_policy
        from .mutation import Mutation, policies_of

        policies = self.informer(self.policies).derived(policies_of)
        await Mutation(attributes, self.lookups).run(policies, self.configurations.derived(bindings_by_policy))


class ValidatingAdmissionPolicy(_PolicyPlugin):
    configured_by = "validatingadmissionpolicybindings"
    policies = f"validatingadmissionpolicies.{GROUP}"

    async def validate(self, attributes: Attributes) -> None:
        from .bindings import bindings_by_policy
        from .enforcement import enforce, policies_of

        policies = self.informer(self.policies).derived(policies_of)
        await enforce(policies, self.configurations.derived(bindings_by_policy), attributes, self.lookups)
