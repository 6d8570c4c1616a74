"""Gives a node that comes without pod ranges the next free ones, as kind's controller manager does."""

from collections.abc import Hashable, Iterable, Sequence

from ...registry.meta.addresses import Network
from ...registry.meta.objects import Object
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller, unless_gone
from .machines import MAX_NODES, pod_ranges


def _by_range(node: Object) -> Iterable[Hashable]:
    ranges: list[str] = node["spec"].get("podCIDRs", [])
    return ranges


class NodeIpam(Controller[str]):
    component = "cidrAllocator"
    concurrency = 1  # so that each range is stored before the next is chosen

    def __init__(self, context: ControllerContext, name: str, *, service_ranges: Sequence[Network]) -> None:
        self._service_ranges = service_ranges
        super().__init__(context, name)

    def watch(self) -> None:
        self._nodes = self.follow("nodes")
        self._last = 0

    async def sync(self, key: str) -> None:
        node = self._nodes.objects.get(key)
        if node is None or _by_range(node):
            return
        if spec := self._free_ranges():
            with unless_gone():
                await self.client.patch("nodes", "", key, {"spec": spec})
        else:
            self.events.normal(node, "CIDRNotAvailable", f"Node {key} status is now: CIDRNotAvailable")

    def _free_ranges(self) -> Object | None:
        for _ in range(MAX_NODES):
            self._last = (self._last + 1) % MAX_NODES
            spec = pod_ranges(self._last, self._service_ranges)
            if not any(self._nodes.lookup(_by_range, found) for found in spec["podCIDRs"]):
                return spec
        return None
