"""A pod that asks for a device tolerates the taint that keeps other pods off its nodes."""

from ...helpers.containers import all_containers
from ...helpers.resource_names import is_extended_resource
from ...meta.objects import dig
from ..plugin import CREATE, UPDATE, Attributes, Plugin


class ExtendedResourceToleration(Plugin):
    concerns = {"pods": (CREATE, UPDATE)}

    async def mutate(self, attributes: Attributes) -> None:
        spec = attributes.new["spec"]
        asked = {name for container in all_containers(spec) for name in dig(container, "resources", "requests") or ()}
        for name in sorted(filter(is_extended_resource, asked)):
            own, wanted = spec.get("tolerations") or [], {"key": name, "operator": "Exists", "effect": "NoSchedule"}
            if wanted not in own:
                spec["tolerations"] = [*own, wanted]
