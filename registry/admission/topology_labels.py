"""A pod gets the zone and the region of its node, so that it can read them with the downward API."""

from ..meta.objects import labels_of
from ..rest.informer import InformerFactory
from ..versions.features import Features
from .plugin import CREATE, Attributes, Plugin

_COPIED = ("topology.kubernetes.io/zone", "topology.kubernetes.io/region")


class PodTopologyLabels(Plugin):
    def __init__(self, informer: InformerFactory, *, features: Features) -> None:
        super().__init__(informer)
        is_on = features.on("PodTopologyLabelsAdmission")
        self.concerns = dict.fromkeys(("pods", "pods/binding"), (CREATE,)) if is_on else {}

    async def mutate(self, attributes: Attributes) -> None:
        obj = attributes.new
        if attributes.subresource:
            name = obj["target"].get("kind") == "Node" and obj["target"].get("name")
        else:
            name = obj["spec"].get("nodeName")
        node = self.informer("nodes").get("", name) if name else None
        if node and (copied := {key: value for key, value in labels_of(node).items() if key in _COPIED}):
            obj["metadata"]["labels"] = labels_of(obj) | copied
