"""What kept a pod off every node, and so which changes are worth another try. Upstream calls these queueing hints."""

from collections.abc import Callable
from typing import NamedTuple

from ...registry.meta.objects import Object
from ..nodes.placement import selects_node, taints_of, untolerated
from .occupancy import allocatable

CORDON, TAINTS, SELECTOR, RESOURCES = "NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodeResourcesFit"

_PASSES: dict[str, Callable[[Object, Object], bool]] = {
    CORDON: lambda spec, node: not node["spec"].get("unschedulable"),
    TAINTS: lambda spec, node: not untolerated(spec, taints_of(node)),
    SELECTOR: selects_node,
}


class Hindrance(NamedTuple):
    spec: Object
    amounts: dict[str, int]
    filters: frozenset[str]  # for each node, the first that it failed

    def is_eased_by(self, old: Object | None, node: Object) -> bool:
        """By a new node, or by a change of one."""
        for passes in map(_PASSES.__getitem__, self.filters - {RESOURCES}):
            if passes(self.spec, node) and not (old and passes(self.spec, old)):
                return True
        return RESOURCES in self.filters and self._gains_room(old, node)

    def _gains_room(self, old: Object | None, node: Object) -> bool:
        offered = {name: allocatable(node, name) for name, amount in self.amounts.items() if amount}
        if any(room < self.amounts[name] for name, room in offered.items()):
            return False
        return old is None or any(room > allocatable(old, name) for name, room in offered.items())
