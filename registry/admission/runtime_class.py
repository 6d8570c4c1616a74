"""A pod takes the overhead, the node selector and the tolerations of its runtime class."""

from ..gocompat.text import quote
from ..meta.objects import Object, clone
from ..meta.quantity import Quantity
from .plugin import CREATE, Attributes, Plugin
from .tolerations import merge_tolerations

_MISMATCH = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"


class RuntimeClass(Plugin):
    concerns = {"pods": (CREATE,)}

    async def mutate(self, attributes: Attributes) -> None:
        spec, runtime = attributes.new["spec"], self._class(attributes)
        if "overhead" in runtime:
            if spec.get("overhead") and not _has_overhead(spec, runtime):
                raise attributes.forbid(_MISMATCH)
            spec["overhead"] = dict(runtime["overhead"].get("podFixed", {}))
        if (scheduling := runtime.get("scheduling")) is None:
            return
        selector = spec["nodeSelector"] = spec.get("nodeSelector") or {}
        for key, value in scheduling.get("nodeSelector", {}).items():
            if selector.setdefault(key, value) != value:
                raise attributes.forbid(
                    f"conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; "
                    f"pod.spec.nodeSelector[{key}] = {selector[key]}"
                )
        spec["tolerations"] = merge_tolerations(spec.get("tolerations") or [], clone(scheduling.get("tolerations", [])))

    async def validate(self, attributes: Attributes) -> None:
        spec, runtime = attributes.new["spec"], self._class(attributes)
        if "overhead" in runtime:
            if not _has_overhead(spec, runtime):
                raise attributes.forbid(_MISMATCH)
        elif spec.get("overhead") is not None:
            raise attributes.forbid(
                "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
            )

    def _class(self, attributes: Attributes) -> Object:
        name = attributes.new["spec"].get("runtimeClassName")
        found = {} if name is None else self.informer("runtimeclasses.node.k8s.io").get("", name)
        if found is None:
            raise attributes.forbid(f"pod rejected: RuntimeClass {quote(name)} not found")
        return found


def _has_overhead(spec: Object, runtime: Object) -> bool:
    own, fixed = (
        {name: Quantity.parse(amount) for name, amount in (amounts or {}).items()}
        for amounts in (spec.get("overhead"), runtime["overhead"].get("podFixed"))
    )
    return own == fixed
