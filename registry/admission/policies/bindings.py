"""What puts a policy into force."""

from collections.abc import Collection

from ...meta.objects import Object
from ..dynamic.matching import Criteria


class Binding:
    def __init__(self, obj: Object) -> None:
        self.name: str = obj["metadata"]["name"]
        self.spec: Object = obj["spec"]
        match = self.spec.get("matchResources") or {}
        self.criteria = Criteria(match, match.get("resourceRules"), match.get("excludeResourceRules", ()))


def bindings_by_policy(objects: Collection[Object]) -> dict[str, list[Binding]]:
    bindings: dict[str, list[Binding]] = {}
    for binding in sorted(map(Binding, objects), key=lambda binding: binding.name):
        bindings.setdefault(binding.spec["policyName"], []).append(binding)
    return bindings
