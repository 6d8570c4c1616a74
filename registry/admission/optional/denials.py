"""Plugins that refuse one thing, or everything."""

from ...meta.objects import dig
from ..plugin import CREATE, UPDATE, Attributes, Plugin

_HOSTNAME = "kubernetes.io/hostname"


class AlwaysDeny(Plugin):
    async def mutate(self, attributes: Attributes) -> None:
        raise attributes.forbid("admission control is denying all modifications")


class DenyServiceExternalIPs(Plugin):
    concerns = {"services": (CREATE, UPDATE)}

    async def validate(self, attributes: Attributes) -> None:
        new, old = ({*(dig(service, "spec", "externalIPs") or ())} for service in (attributes.new, attributes.old))
        if new - old:
            raise attributes.forbid("Use of external IPs is denied by admission control")


class LimitPodHardAntiAffinityTopology(Plugin):
    concerns = {"pods": (CREATE, UPDATE)}

    async def validate(self, attributes: Attributes) -> None:
        rules = dig(attributes.new, "spec", "affinity", "podAntiAffinity") or {}
        for term in rules.get("requiredDuringSchedulingIgnoredDuringExecution") or ():
            if term["topologyKey"] != _HOSTNAME:
                raise attributes.forbid(
                    f"affinity.PodAntiAffinity.RequiredDuringScheduling has TopologyKey {term['topologyKey']} "
                    f"but only key {_HOSTNAME} is allowed"
                )
