"""Asks CSI drivers to attach the volumes of pods, on the nodes that leave this to the controller manager."""

import hashlib
from collections.abc import Hashable, Iterator

from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..pods import by_node, used_volumes
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .matching import ATTACHMENTS, CLAIMS, VOLUMES, by_attached_node, by_claim, claim_name, claims_of
from .migration import Handle, handle_of
from .provisioner import NAME

_MANAGED = "volumes.kubernetes.io/controller-managed-attach-detach"
_DRIVERS = "csidrivers.storage.k8s.io"
_SINGLE_NODE = {"ReadWriteOnce", "ReadWriteOncePod"}


def _by_volume(attachment: Object) -> Iterator[Hashable]:
    yield attachment["spec"]["source"].get("persistentVolumeName")


def _handle(volume: Object) -> Handle:
    return handle_of(volume) or Handle("", "")


def _attachment_name(volume: Object, node: str) -> str:
    driver, name = _handle(volume)
    return f"csi-{hashlib.sha256((name + driver + node).encode()).hexdigest()}"


def _needs_attaching(informer: InformerFactory, volume: Object) -> bool:
    driver = _handle(volume).driver
    return driver not in ("", NAME) and dig(informer(_DRIVERS).get("", driver), "spec", "attachRequired") is not False


def _entry(volume: Object) -> Object:
    """In a node's `volumesAttached`."""
    return {"name": "kubernetes.io/csi/{}^{}".format(*_handle(volume)), "devicePath": ""}


def lacks_attachment(informer: InformerFactory, pod: Object, node: Object) -> bool:
    if _MANAGED not in annotations_of(node):
        return False
    names = filter(None, (claim_name(pod, volume) for volume in used_volumes(pod)))
    claims = filter(None, (informer(CLAIMS).get(pod["metadata"]["namespace"], name) for name in names))
    volumes = filter(None, (informer(VOLUMES).get("", claim["spec"].get("volumeName", "")) for claim in claims))
    attached = node["status"].get("volumesAttached", ())
    return any(_needs_attaching(informer, volume) and _entry(volume) not in attached for volume in volumes)


class AttachDetach(Controller[str]):
    """Its keys are volumes."""

    component = "attachdetach-controller"

    def watch(self) -> None:
        self._nodes, self._pods, self._claims = map(self.informer, ("nodes", "pods", CLAIMS))
        self._volumes = self.follow(VOLUMES)
        self._attachments = self.observe(ATTACHMENTS, self._attachment_changed)
        self._claims.observers.append(lambda old, new: self.enqueue((new or old or {})["spec"].get("volumeName", "")))
        self._pods.observers.append(self._pod_changed)
        self._nodes.observers.append(self._node_changed)

    def _attachment_changed(self, old: Object | None, new: Object | None) -> None:
        self.enqueue((new or old or {})["spec"]["source"].get("persistentVolumeName", ""))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for claim in filter(None, map(self._claims.objects.get, claims_of(new or old or {}))):
            self.enqueue(claim["spec"].get("volumeName", ""))

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if (old and _MANAGED in annotations_of(old)) != (new and _MANAGED in annotations_of(new)):
            for pod in self._pods.lookup(by_node, name := key_for(new or old or {})):
                self._pod_changed(None, pod)
            for attachment in self._attachments.lookup(by_attached_node, name):
                self._attachment_changed(None, attachment)

    async def sync(self, key: str) -> None:
        volume = self._volumes.objects.get(key)
        if volume is None or not handle_of(volume):
            return
        users, found = self._users(volume), self._attachments.lookup(_by_volume, key)
        held = {
            node: each for each in found if key_for(each) == _attachment_name(volume, node := each["spec"]["nodeName"])
        }
        for node, attachment in held.items():
            is_attached = node in users and attachment["status"]["attached"]
            await self._publish(volume, node, users[node] if is_attached else [])
            if node not in users and not is_leaving(attachment):
                await self.delete(ATTACHMENTS, attachment)
        for node in sorted(users.keys() - held.keys()):
            if held and _SINGLE_NODE.issuperset(volume["spec"]["accessModes"]):
                self._refuse(volume, users[node], [pod for other in held for pod in users.get(other, ())])
            else:
                held[node] = await self._attach(volume, node)

    def _users(self, volume: Object) -> dict[str, list[Object]]:
        """By node, the pods that need it attached."""
        users: dict[str, list[Object]] = {}
        if not _needs_attaching(self.informer, volume):
            return users
        for claim in filter(None, map(self._claims.objects.get, by_claim(volume))):
            is_bound = claim["spec"].get("volumeName") == key_for(volume)
            for pod in self._pods.lookup(claims_of, key_for(claim)) if is_bound else ():
                node = self._nodes.get("", pod["spec"].get("nodeName", ""))
                if node and _MANAGED in annotations_of(node) and not has_finished(pod):
                    users.setdefault(key_for(node), []).append(pod)
        return users

    async def _attach(self, volume: Object, node: str) -> Object:
        source = {"persistentVolumeName": key_for(volume)}
        spec = {"attacher": _handle(volume).driver, "nodeName": node, "source": source}
        return await self.client.create(
            ATTACHMENTS, {"metadata": {"name": _attachment_name(volume, node)}, "spec": spec}
        )

    async def _publish(self, volume: Object, name: str, pods: list[Object]) -> None:
        """List the volume in the node's status, or without pods strike it off."""
        node, entry = self._nodes.get("", name), _entry(volume)
        listed = dig(node, "status", "volumesAttached") or []
        if node and (entry in listed) != bool(pods):
            wanted = [*listed, entry] if pods else [other for other in listed if other != entry]
            with unless_gone():
                await self.write_status("nodes", node, node["status"] | {"volumesAttached": wanted})
            for pod in pods:
                message = f"AttachVolume.Attach succeeded for volume {quote(key_for(volume))} "
                self.events.normal(pod, "SuccessfulAttachVolume", message)

    def _refuse(self, volume: Object, pods: list[Object], holders: list[Object]) -> None:
        why = "Volume is already exclusively attached to one node and can't be attached to another"
        if holders:
            why = f"Volume is already used by pod(s) {', '.join(pod['metadata']['name'] for pod in holders)}"
        for pod in pods:
            self.events.warning(
                pod, "FailedAttachVolume", f"Multi-Attach error for volume {quote(key_for(volume))} {why}"
            )
