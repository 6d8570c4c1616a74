"""Tells each node for how long its kubelet may cache Secrets and ConfigMaps, which is longer in a larger cluster."""

from ...registry.meta.objects import Object, annotations_of
from ...registry.rest.records import key_for
from ..runtime.controller import Controller, unless_gone
from .machines import TTL, ttl_for

_SLACK = 0.9  # a shrinking cluster keeps its value until it is a tenth below the step


class NodeTtl(Controller[str]):
    component = "ttl-controller"

    def watch(self) -> None:
        self._nodes = self.informer("nodes")
        self._seconds = ttl_for(len(self._nodes.objects))
        self.observe("nodes", self._node_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        count, before = len(self._nodes.objects), self._seconds
        self._seconds = min(max(before, ttl_for(count)), ttl_for((count + 0.5) / _SLACK))
        for node in self._nodes.all() if self._seconds != before else filter(None, [new]):
            if annotations_of(node).get(TTL) != str(self._seconds):
                self.enqueue(key_for(node))

    async def sync(self, key: str) -> None:
        if (node := self._nodes.objects.get(key)) and annotations_of(node).get(TTL) != str(self._seconds):
            with unless_gone():
                await self.client.patch("nodes", "", key, {"metadata": {"annotations": {TTL: str(self._seconds)}}})
