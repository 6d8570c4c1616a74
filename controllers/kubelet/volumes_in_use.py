"""Lists in a node's status the attachable volumes that its pods mount, so that none is detached from under them."""

from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.objects import Object, dig
from ...registry.meta.users import User
from ...registry.rest.records import key_for
from ..nodes.machines import KUBELET
from ..nodes.placement import is_node_ready
from ..pods import by_node
from ..runtime.controller import Controller, unless_gone
from ..volumes.attachments import attachable, is_managed, name_on_node
from ..volumes.inline import inline_volumes
from ..volumes.matching import CLAIMS, VOLUMES, by_claim, claims_of


class VolumesInUse(Controller[str]):
    """Apart from the kubelet's pods, so that it is not even loaded until a node has its volumes attached."""

    component = manager = "kubelet"

    def user(self) -> User:
        return KUBELET

    def watch(self) -> None:
        self._nodes, self._pods = self.observe("nodes", self._node_changed), self.informer("pods")
        self._pods.observers.append(self._pod_changed)
        self.informer(CLAIMS).observers.append(lambda old, new: self._claim_changed(key_for(new or old or {})))
        self.informer(VOLUMES).observers.append(self._volume_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if new and (is_managed(old) or is_managed(new)):
            self.enqueue(key_for(new))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in filter(None, (old, new)):
            name = pod["spec"].get("nodeName", "")
            if is_managed(self._nodes.get("", name)) and _has_disks(pod):
                self.enqueue(name)

    def _claim_changed(self, key: str) -> None:
        for pod in self._pods.lookup(claims_of, key):
            self._pod_changed(None, pod)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        for key in by_claim(new or old or {}):
            self._claim_changed(key)

    async def sync(self, key: str) -> None:
        node = self._nodes.get("", key)
        if node is None or not is_node_ready(node):  # then what it said last stands
            return
        pods = self._pods.lookup(by_node, key) if is_managed(node) else ()
        users = (pod for pod in pods if _has_disks(pod) and not has_finished(pod))
        names = sorted({name_on_node(handle) for pod in users for handle in attachable(self.informer, pod)})
        if names != (dig(node, "status", "volumesInUse") or []):
            with unless_gone():
                await self.client.patch(
                    "nodes", "", key, {"status": {"volumesInUse": names or None}}, subresource="status"
                )


def _has_disks(pod: Object) -> bool:
    return any(claims_of(pod)) or any(inline_volumes(pod["spec"].get("volumes", ())))
