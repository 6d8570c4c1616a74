"""Turns a node's conditions into taints, and marks the pods of a node that is down as not Ready."""

import orjson

from ...registry.helpers.pod_conditions import is_ready, set_condition
from ...registry.meta.objects import Object, clone, condition_of, labels_of
from ..pods import by_node
from ..runtime.controller import Controller, unless_gone
from .placement import is_node_ready, is_simulated, taints_of

REGISTERED = "RegisteredNode"

_PREFIX = "node.kubernetes.io/"
_CAUSES = {
    "not-ready": ("Ready", "False"),
    "unreachable": ("Ready", "Unknown"),
    "memory-pressure": ("MemoryPressure", "True"),
    "disk-pressure": ("DiskPressure", "True"),
    "pid-pressure": ("PIDPressure", "True"),
    "network-unavailable": ("NetworkUnavailable", "True"),
}
_EVICTING = ("not-ready", "unreachable")
_MANAGED = {(_PREFIX + name, "NoSchedule") for name in (*_CAUSES, "unschedulable")} | {
    (_PREFIX + name, "NoExecute") for name in _EVICTING
}


class NodeLifecycle(Controller[str]):
    component = "node-controller"

    def watch(self) -> None:
        self._nodes = self.follow("nodes")
        self._registered = {key: node for key, node in self._nodes.objects.items() if is_simulated(node)}
        for change in self.log.history:  # a deletion may be what has started this controller
            is_gone = change.resource == "nodes" and change.key not in self._nodes.objects
            if is_gone and change.before and change.revision > self.context.first_revision:
                self._registered[change.key] = orjson.loads(change.before.data)
                self.enqueue(change.key)

    def resume(self) -> None:
        self._registered = dict(self._nodes.objects)
        super().resume()

    def size(self, key: str) -> int:
        return len(self.informer("pods").lookup(by_node, key))

    async def sync(self, key: str) -> None:
        node = self._nodes.objects.get(key)
        self._announce(key, node)
        if node is None:
            return
        if labels := _outdated_labels(node):
            node = await self.client.patch("nodes", "", key, {"metadata": {"labels": labels}})
        if not condition_of(node, "Ready"):
            return
        wanted = _called_for(node)
        if wanted != {_identity(taint) for taint in taints_of(node)} & _MANAGED:
            await self._taint(node, wanted)
        if not is_node_ready(node):
            pods = self.informer("pods").lookup(by_node, key)
            await self.each(filter(is_ready, pods), self._mark_not_ready)

    def _announce(self, name: str, node: Object | None) -> None:
        if node and name not in self._registered:
            self._registered[name] = node
            self.events.normal(node, REGISTERED, registered(name))
        elif node is None and (gone := self._registered.pop(name, None)):
            self.events.normal(gone, "RemovingNode", f"Node {name} event: Removing Node {name} from Controller")

    async def _taint(self, node: Object, wanted: set[tuple[str, str]]) -> None:
        kept = [taint for taint in taints_of(node) if _identity(taint) in wanted or _identity(taint) not in _MANAGED]
        now = self.clock.timestamp()
        added = [
            {"key": key, "effect": effect, "timeAdded": now} for key, effect in sorted(wanted - {*map(_identity, kept)})
        ]
        await self.client.update("nodes", node | {"spec": node["spec"] | {"taints": kept + added}})
        if any(taint["effect"] == "NoExecute" for taint in added):
            self.events.normal(node, "NodeNotReady", f"Node {node['metadata']['name']} status is now: NodeNotReady")

    async def _mark_not_ready(self, pod: Object) -> None:
        pod = clone(pod)
        set_condition(pod, self.clock.timestamp(), "Ready", "False")
        with unless_gone():
            await self.client.update("pods", pod, "status")
            self.events.warning(pod, "NodeNotReady", "Node is not ready")


def registered(name: str) -> str:
    return f"Node {name} event: Registered Node {name} in Controller"


def _outdated_labels(node: Object) -> dict[str, str]:
    """The old names of the platform's labels follow the new ones."""
    labels = labels_of(node)
    wanted = {f"beta.{key}": labels[key] for key in ("kubernetes.io/os", "kubernetes.io/arch") if key in labels}
    return {key: value for key, value in wanted.items() if labels.get(key) != value}


def _identity(taint: Object) -> tuple[str, str]:
    return taint["key"], taint["effect"]


def _called_for(node: Object) -> set[tuple[str, str]]:
    names = [
        name for name, (kind, status) in _CAUSES.items() if (condition_of(node, kind) or {}).get("status") == status
    ]
    if node["spec"].get("unschedulable"):
        names.append("unschedulable")
    return {(_PREFIX + name, effect) for name in names for effect in ("NoSchedule", "NoExecute")} & _MANAGED
