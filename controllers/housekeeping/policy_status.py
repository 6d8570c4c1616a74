"""Reports in a ValidatingAdmissionPolicy's status what is wrong with the types in its expressions."""

from ...registry.admission.policies.type_checking import expression_warnings
from ...registry.meta.objects import dig
from ..runtime.controller import Controller, unless_gone

_POLICIES = "validatingadmissionpolicies.admissionregistration.k8s.io"


class PolicyStatusController(Controller[str]):
    component = "validatingadmissionpolicy-status-controller"
    manager = "validatingadmissionpolicy-status"

    def watch(self) -> None:
        self._policies = self.follow(_POLICIES)

    async def sync(self, key: str) -> None:
        policy = self._policies.objects.get(key)
        if not policy or dig(policy, "status", "observedGeneration") == policy["metadata"]["generation"]:
            return
        warnings = list(expression_warnings(policy["spec"], self.catalog))
        found = {"expressionWarnings": warnings} if warnings else {}
        status = {"observedGeneration": policy["metadata"]["generation"], "typeChecking": found}
        body = {"apiVersion": policy["apiVersion"], "kind": policy["kind"], "metadata": {"name": key}, "status": status}
        with unless_gone():
            await self.client.apply(_POLICIES, body, force=True, subresource="status")
