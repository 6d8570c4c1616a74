"""A new node takes no pods until something has seen it ready."""

from .plugin import CREATE, Attributes, Plugin

_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


class TaintNodesByCondition(Plugin):
    concerns = {"nodes": (CREATE,)}

    async def mutate(self, attributes: Attributes) -> None:
        spec = attributes.new["spec"]
        taints = spec.get("taints") or []
        if not any(_NOT_READY.items() <= taint.items() for taint in taints):
            spec["taints"] = [*taints, dict(_NOT_READY)]
