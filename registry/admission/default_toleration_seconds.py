"""A pod that does not say otherwise stays five minutes on a node that has failed."""

from .plugin import CREATE, UPDATE, Attributes, Plugin

_TAINTS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


class DefaultTolerationSeconds(Plugin):
    concerns = {"pods": (CREATE, UPDATE)}

    async def mutate(self, attributes: Attributes) -> None:
        spec = attributes.new["spec"]
        own = spec.get("tolerations") or []
        tolerated = {found.get("key") or "" for found in own if (found.get("effect") or "NoExecute") == "NoExecute"}
        if "" not in tolerated:
            spec["tolerations"] = own + [
                {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
                for key in _TAINTS
                if key not in tolerated
            ]
