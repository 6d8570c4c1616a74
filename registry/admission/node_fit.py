"""A pod that has a node may change only in ways that the node can follow."""

from ..gocompat.text import quote
from ..helpers.containers import is_sidecar
from ..helpers.declared_features import INIT_RESIZE, POD_RESIZE, undeclared
from ..helpers.pod_resources import parse_amounts, pod_requests
from ..meta.objects import Object, labels_of, same
from ..meta.quantity import Quantity
from ..rest.informer import InformerFactory
from ..versions.features import Features
from .plugin import UPDATE, Attributes, Plugin


class _OnBoundPods(Plugin):
    async def validate(self, attributes: Attributes) -> None:
        pod, old = attributes.new, attributes.old
        assert old is not None
        if pod["spec"].get("nodeName") and pod["metadata"].get("generation") != old["metadata"].get("generation"):
            self._check(attributes, pod, old)

    def _check(self, attributes: Attributes, pod: Object, old: Object) -> None:
        raise NotImplementedError

    def _node(self, attributes: Attributes) -> Object:
        name = attributes.new["spec"]["nodeName"]
        if (node := self.informer("nodes").get("", name)) is None:
            raise attributes.forbid(f"node {quote(name)} not found")
        return node


class NodeDeclaredFeatureValidator(_OnBoundPods):
    def __init__(self, informer: InformerFactory, *, features: Features) -> None:
        super().__init__(informer)
        self.concerns = {"pods/resize": (UPDATE,)} if features.on("NodeDeclaredFeatures") else {}

    def _check(self, attributes: Attributes, pod: Object, old: Object) -> None:
        after, before = _sized_parts(pod["spec"]), _sized_parts(old["spec"])
        needed = [feature for feature in after if not same(after[feature], before[feature])]
        if needed and (missing := ", ".join(undeclared(self._node(attributes), needed))):
            node = quote(pod["spec"]["nodeName"])
            raise attributes.forbid(f"pod update requires features {missing} which are not available on node {node}")


def _sized_parts(spec: Object) -> Object:
    """By the feature that it takes to resize them."""
    steps = [each["resources"] for each in spec.get("initContainers") or () if not is_sidecar(each)]
    return {POD_RESIZE: spec.get("resources"), INIT_RESIZE: steps}


class PodResizeValidator(_OnBoundPods):
    def __init__(self, informer: InformerFactory, *, features: Features) -> None:
        super().__init__(informer)
        self.concerns = {"pods/resize": (UPDATE,)} if features.since("1.36") else {}

    def _check(self, attributes: Attributes, pod: Object, old: Object) -> None:
        node = self._node(attributes)
        if (system := labels_of(node).get("kubernetes.io/os", "linux")) != "linux":
            found = f"node {quote(node['metadata']['name'])} is {quote(system)}"
            why = f"pod resize is only supported on linux nodes, {found}"
            raise attributes.forbid(why, [{"reason": "UnsupportedPlatform"}])
        if shortages := "; ".join(_shortages(pod, node)):
            why = f"node didn't have enough allocatable resources: {shortages}"
            raise attributes.forbid(why, [{"reason": "NodeCapacity"}])


def _shortages(pod: Object, node: Object) -> list[str]:
    sides, found = (pod_requests(pod), parse_amounts(node["status"].get("allocatable"))), []
    for name, unit in (("cpu", "milli_value"), ("memory", "value")):
        wanted, there = (side.get(name, Quantity()) for side in sides)
        if wanted > there:
            found.append(f"{name}, requested: {getattr(wanted, unit)}, allocatable: {getattr(there, unit)}")
    return found
