"""Asks CSI drivers to attach the volumes of pods, on the nodes that leave this to the controller manager."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ...registry.gocompat.text import quote
from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.objects import Object, dig
from ...registry.rest.records import key_for
from ..nodes.placement import OUT_OF_SERVICE, is_node_ready, taints_of
from ..pods import by_node
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .attachments import is_listed, is_managed, name_on_node, needs_attaching
from .inline import inline_volumes, is_inline
from .matching import ATTACHMENTS, CLAIMS, VOLUMES, by_attached_node, by_claim, claims_of
from .migration import Handle, handle_of
from .repeat import Retry

_SINGLE_NODE = {"ReadWriteOnce", "ReadWriteOncePod"}
_POLL_SECONDS, _ATTACH_SECONDS, _UNMOUNT_SECONDS = 0.5, 120, 360


class _Use(NamedTuple):
    """Of a driver's volume on one node."""

    volume: Object  # the first PersistentVolume that stands for it there, or else an inline one
    pods: list[Object]


class AttachDetach(Controller[Handle]):
    """Its keys are the drivers' volumes, as several PersistentVolumes may stand for one."""

    component = "attachdetach-controller"

    def watch(self) -> None:
        # An attachment may outlast its PersistentVolume, which alone says what it is for.
        self._handles: dict[str, Handle] = {}  # by the attachment's name
        self._names: defaultdict[Handle, set[str]] = defaultdict(set)  # those names
        self._unwanted: dict[str, float] = {}  # since when, by those names
        self._complaints: dict[Handle, dict[str, Retry | None]] = {}  # by node. None is of a Multi-Attach error.
        self._nodes, self._pods, self._claims = map(self.informer, ("nodes", "pods", CLAIMS))
        self._volumes, self._attachments = self.informer(VOLUMES), self.informer(ATTACHMENTS)
        self.observe(VOLUMES, self._volume_changed)
        self.observe(ATTACHMENTS, self._attachment_changed)
        self._claims.observers.append(lambda old, new: self._enqueue_volume_of(new or old or {}))
        self.observe("pods", self._pod_changed)
        self._nodes.observers.append(self._node_changed)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        for handle in (*_by_handle(old), *_by_handle(new)):
            self.enqueue(handle)
        for attachment in self._attachments.lookup(_by_volume, key_for(new)) if new else ():
            self._attachment_changed(attachment, attachment)

    def _attachment_changed(self, old: Object | None, new: Object | None) -> None:
        name, spec = key_for(new or old or {}), (new or old or {})["spec"]
        for found in _by_handle(self._volume_in(spec["source"])):
            if name == _attachment_name(found, spec["nodeName"]):
                self._handles[name] = found
                self._names[found].add(name)
        if handle := self._handles.get(name):
            self.enqueue(handle)
            if new is None:
                del self._handles[name]
                self._names[handle].remove(name)
                self._unwanted.pop(name, None)

    def _volume_in(self, source: Object) -> Object | None:
        if "inlineVolumeSpec" in source:
            return {"metadata": {}, "spec": source["inlineVolumeSpec"]}
        return self._volumes.get("", source.get("persistentVolumeName", ""))

    def _enqueue_volume_of(self, claim: Object) -> None:
        for handle in _by_handle(self._volumes.get("", claim["spec"].get("volumeName", ""))):
            self.enqueue(handle)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for claim in filter(None, map(self._claims.objects.get, claims_of(new or old or {}))):
            self._enqueue_volume_of(claim)
        for handle in _inline_disks(new or old or {}):
            self.enqueue(handle)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        name = key_for(new or old or {})
        has_switched = is_managed(old) != is_managed(new)
        for pod in self._pods.lookup(by_node, name) if has_switched else ():
            self._pod_changed(None, pod)
        for attachment in self._attachments.lookup(by_attached_node, name):
            if has_switched or key_for(attachment) in self._unwanted:
                self._attachment_changed(attachment, attachment)

    async def sync(self, key: Handle) -> None:
        uses, earlier = self._uses(key), self._complaints.pop(key, {})
        found = filter(None, map(self._attachments.objects.get, sorted(self._names[key])))
        held = {attachment["spec"]["nodeName"]: attachment for attachment in found}
        if not held:
            del self._names[key]
        for node in sorted(held.keys() - uses.keys()):
            await self._detach(key, held[node])
        for node, use in sorted(uses.items()):
            if node not in held and held and _SINGLE_NODE.issuperset(use.volume["spec"]["accessModes"]):
                if node not in earlier:
                    self._refuse(use, [pod for other in held if other in uses for pod in uses[other].pods])
                self._complaints.setdefault(key, {})[node] = None
                continue
            if node not in held:
                held[node] = await self._create(key, use.volume, node)
            await self._await(key, use, held[node], earlier.get(node))

    def _uses(self, handle: Handle) -> dict[str, _Use]:
        """By node."""
        uses: dict[str, _Use] = {}
        for volume, pod in self._users(handle) if needs_attaching(self.informer, handle.driver) else ():
            if is_managed(self._nodes.get("", node := pod["spec"].get("nodeName", ""))) and not has_finished(pod):
                uses.setdefault(node, _Use(volume, [])).pods.append(pod)
        return uses

    def _users(self, handle: Handle) -> Iterator[tuple[Object, Object]]:
        """Each pod, after the volume that it knows the disk as."""
        for volume in self._volumes.lookup(_by_handle, handle):
            yield from ((volume, pod) for pod in self._pods_of(volume))
        for pod in self._pods.lookup(_inline_disks, handle):
            yield _inline_disks(pod)[handle], pod

    def _pods_of(self, volume: Object) -> Iterator[Object]:
        for claim in filter(None, map(self._claims.objects.get, by_claim(volume))):
            if claim["spec"].get("volumeName") == key_for(volume):
                yield from self._pods.lookup(claims_of, key_for(claim))

    async def _create(self, handle: Handle, volume: Object, node: str) -> Object:
        source = (
            {"inlineVolumeSpec": volume["spec"]} if is_inline(volume) else {"persistentVolumeName": key_for(volume)}
        )
        spec = {"attacher": handle.driver, "nodeName": node, "source": source}
        return await self.client.create(
            ATTACHMENTS, {"metadata": {"name": _attachment_name(handle, node)}, "spec": spec}
        )

    async def _await(self, handle: Handle, use: _Use, attachment: Object, failure: Retry | None) -> None:
        """Pass on what the driver says of the attachment, or that it says nothing."""
        self._unwanted.pop(key_for(attachment), None)
        node, subject = attachment["spec"]["nodeName"], f"for volume {quote(key_for(use.volume))}"
        if is_leaving(attachment):
            return
        is_attached, error = attachment["status"]["attached"], attachment["status"].get("attachError")
        if await self._list(handle, node, is_attached) and is_attached:
            for pod in use.pods:
                self.events.normal(pod, "SuccessfulAttachVolume", f"AttachVolume.Attach succeeded {subject} ")
        if is_attached:
            return
        silence = (
            f"timed out waiting for external-attacher of {handle.driver} CSI driver to attach volume {handle.name}"
        )
        why, now = silence if error is None else error.get("message", ""), self.clock.now()
        if failure is None or failure.topic != why:
            due, duration = (now + _ATTACH_SECONDS, _ATTACH_SECONDS) if error is None else (now, _POLL_SECONDS)
            failure = Retry.of(why, due, duration, failure)
        self._complaints.setdefault(handle, {})[node] = failure
        for pod in use.pods if (times := failure.take(now)) else ():
            self.events.repeat(
                pod, "Warning", "FailedAttachVolume", f"AttachVolume.Attach failed {subject} : {why}", times
            )
        self.enqueue_at(handle, failure.next_look(self.context))

    async def _detach(self, handle: Handle, attachment: Object) -> None:
        """Once its node has unmounted it, or can no longer be expected to."""
        node = self._nodes.get("", attachment["spec"]["nodeName"])
        deadline = self._unwanted.setdefault(key_for(attachment), self.clock.now()) + _UNMOUNT_SECONDS
        if node and _has_mounted(node, handle):
            if self.clock.now() < deadline:
                self.enqueue_at(handle, deadline)
                return
            if is_node_ready(node):
                return
        await self._list(handle, attachment["spec"]["nodeName"], False)
        if not is_leaving(attachment):
            await self.delete(ATTACHMENTS, attachment)

    async def _list(self, handle: Handle, name: str, is_attached: bool) -> bool:
        """Enter the volume in the node's status, or strike it off. Says whether that was a change."""
        node = self._nodes.get("", name)
        if node is None or is_listed(handle, node) == is_attached:
            return False
        listed = [
            entry for entry in dig(node, "status", "volumesAttached") or () if entry["name"] != name_on_node(handle)
        ]
        if is_attached:
            listed.append({"name": name_on_node(handle), "devicePath": ""})
        with unless_gone():
            await self.write_status("nodes", node, node["status"] | {"volumesAttached": listed})
        return True

    def _refuse(self, use: _Use, holders: list[Object]) -> None:
        for pod in use.pods:
            message = f"Multi-Attach error for volume {quote(key_for(use.volume))} {_who_has_it(pod, holders)}"
            self.events.warning(pod, "FailedAttachVolume", message)


def _who_has_it(pod: Object, holders: list[Object]) -> str:
    """Pods of other namespaces are not named."""
    if not holders:
        return "Volume is already exclusively attached to one node and can't be attached to another"
    near = [
        each["metadata"]["name"] for each in holders if each["metadata"]["namespace"] == pod["metadata"]["namespace"]
    ]
    parts = [f"pod(s) {', '.join(near)}"] if near else []
    if far := len(holders) - len(near):
        parts.append(f"{far} pod(s) in different namespaces")
    return f"Volume is already used by {' and '.join(parts)}"


def _has_mounted(node: Object, handle: Handle) -> bool:
    is_given_up = any(taint["key"] == OUT_OF_SERVICE for taint in taints_of(node))
    return name_on_node(handle) in node["status"].get("volumesInUse", ()) and not is_given_up


def _by_handle(volume: Object | None) -> list[Handle]:
    return [handle] if volume and (handle := handle_of(volume)) else []


def _inline_disks(pod: Object) -> dict[Handle, Object]:
    volumes = inline_volumes(pod["spec"].get("volumes", ()))
    return {handle: volume for volume in volumes for handle in _by_handle(volume)}


def _by_volume(attachment: Object) -> Iterator[Hashable]:
    yield attachment["spec"]["source"].get("persistentVolumeName")


def _attachment_name(handle: Handle, node: str) -> str:
    return f"csi-{hashlib.sha256((handle.name + handle.driver + node).encode()).hexdigest()}"
