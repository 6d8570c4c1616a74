"""Deletes what has lost all its owners, and carries out foreground and orphaning deletion."""

from contextlib import suppress
from enum import Enum, auto

from ...registry.gocompat.text import quote
from ...registry.meta.metadata import FOREGROUND, ORPHAN
from ...registry.meta.objects import Object, split_api_version
from ...registry.meta.users import User
from ...registry.rest.informer import object_after
from ...storage.log import ALL_RESOURCES
from ...storage.record import Change, key_of
from ..imported import was_left_out
from ..runtime.controller import Controller, service_account, unless_gone
from .ownership import Graph, Node, Place


class _Owner(Enum):
    PRESENT = auto()
    WAITING = auto()  # for its dependents to go first
    ABSENT = auto()


class _Unresolvable(Exception):
    """A reference that cannot be looked up. Its object is never collected."""


class GarbageCollector(Controller[Place]):
    component = "garbage-collector-controller"

    def user(self) -> User:
        return service_account("generic-garbage-collector")

    def watch(self) -> None:
        log = self.log
        self._graph = Graph()
        self._of_unknown_kinds: set[Place] = set()
        self._of_events: dict[Place, set[Place]] = {}  # Events are too many to be in the graph
        log.listen(ALL_RESOURCES, self._on_change)
        self.catalog.listeners.append(self._kinds_changed)
        for resource in log.resources():
            for record in () if resource == "events" else log.records(resource):
                self._changed((resource, record.key), Node.of(record))

    def _on_change(self, change: Change) -> None:
        place = change.resource, change.key
        if change.resource == "events":
            for dependent in self._of_events.pop(place, ()):
                self.enqueue(dependent)
        elif not change.after or not (obj := object_after(change)):
            self._changed(place, None)
        elif not (known := self._graph.nodes.get(place)) or not known.follow(change.after, obj["metadata"]):
            self._changed(place, Node.of(change.after, obj))

    def _changed(self, place: Place, new: Node | None) -> None:
        old = self._graph.put(place, new)
        if old and new and old.uid == new.uid:
            if new.owners != old.owners:
                self._released(old)
                self.enqueue(place)
            if new.awaits_dependents and not old.awaits_dependents:
                self._enqueue_dependents(new)
        else:
            if old:
                self._released(old)
                self._enqueue_dependents(old)
            if new and not self._graph.has_all_owners(new):
                self.enqueue(place)
        if new and (new.awaits_dependents or new.orphans_dependents):
            self.enqueue(place)

    def _released(self, dependent: Node) -> None:
        for reference in dependent.owners:
            if (owner := self._graph.by_uid.get(reference["uid"])) and owner.awaits_dependents:
                self.enqueue(owner.place)

    def _enqueue_dependents(self, owner: Node) -> None:
        for dependent in self._graph.dependents(owner.uid):
            self.enqueue(dependent.place)

    def _kinds_changed(self) -> None:
        while self._of_unknown_kinds:
            self.enqueue(self._of_unknown_kinds.pop())

    def size(self, key: Place) -> int:
        node = self._graph.nodes.get(key)
        return len(self._graph.dependents(node.uid)) if node and node.leaving else 0

    async def sync(self, key: Place) -> None:
        node = self._graph.nodes.get(key)
        if node is None:
            return
        if node.orphans_dependents:
            await self.each(self._graph.dependents(node.uid), lambda dependent: self._disown(dependent, {node.uid}))
            await self._lift(node, ORPHAN)
        elif node.awaits_dependents:
            if not any(dependent.blocks(node) for dependent in self._graph.dependents(node.uid)):
                await self._lift(node, FOREGROUND)
        elif node.owners and not node.leaving:
            with suppress(_Unresolvable):
                await self._collect(node, [self._look_up(node, reference) for reference in node.owners])

    async def _collect(self, node: Node, owners: list[_Owner]) -> None:
        dependents = self._graph.dependents(node.uid)
        if _Owner.PRESENT in owners:
            pairs = zip(node.owners, owners, strict=True)
            await self._disown(node, {reference["uid"] for reference, owner in pairs if owner != _Owner.PRESENT})
        elif _Owner.WAITING not in owners or not dependents:
            await self._delete(node, "Foreground" if FOREGROUND in node.finalizers else "Background")
        elif any(dependent.awaits_dependents for dependent in dependents) and (unblocked := _unblocked(node)):
            # They may own each other, and would then wait for ever.
            await self._edit(node, ownerReferences=unblocked)
        else:
            await self._delete(node, "Foreground")

    def _look_up(self, node: Node, reference: Object) -> _Owner:
        uid = reference["uid"]
        resource = self.catalog.of_kind(reference["apiVersion"], reference["kind"])
        known = self._graph.by_uid.get(uid)
        if known and known.namespace not in ("", node.namespace):
            where = f"{reference['apiVersion']}/{reference['kind']}, namespace: {node.namespace}"
            owner = f"[{where}, name: {reference['name']}, uid: {uid}]"
            why = f"ownerRef {owner} does not exist in namespace {quote(node.namespace)}"
            self.events.warning(node.outline(), "OwnerRefInvalidNamespace", why)
        if resource is None:
            if (departed := self._graph.departed.get(uid)) and _refers_to(reference, node.namespace, departed):
                return _Owner.ABSENT
            self._of_unknown_kinds.add(node.place)
            raise _Unresolvable
        if resource.namespaced and not node.namespace:
            raise _Unresolvable
        place = resource.storage, key_of(node.namespace if resource.namespaced else "", reference["name"])
        if known is None and was_left_out(self.informer, uid):
            return _Owner.PRESENT
        if resource.storage == "events" and (event := self.log.get(*place)):
            known = Node.of(event)
            self._of_events.setdefault(place, set()).add(node.place)
        if known is None or known.uid != uid or known.place != place:
            return _Owner.ABSENT
        return _Owner.WAITING if known.awaits_dependents else _Owner.PRESENT

    async def _disown(self, node: Node, uids: set[str]) -> None:
        current = self._graph.nodes.get(node.place, node)
        kept = [reference for reference in current.owners if reference["uid"] not in uids]
        if kept != current.owners:
            await self._edit(current, ownerReferences=kept)

    async def _lift(self, node: Node, finalizer: str) -> None:
        await self._edit(node, finalizers=[name for name in node.finalizers if name != finalizer])

    async def _edit(self, node: Node, **metadata: list[str] | list[Object]) -> None:
        patch = {"metadata": {"resourceVersion": str(node.revision), **metadata}}
        with unless_gone():
            await self.client.patch(node.place[0], node.namespace, node.name, patch)

    async def _delete(self, node: Node, policy: str) -> None:
        if policy == "Background" and ORPHAN in node.finalizers:
            policy = "Orphan"
        unchanged = {"uid": node.uid, "resourceVersion": str(node.revision)}
        with unless_gone():
            await self.client.delete(
                node.place[0], node.namespace, node.name, preconditions=unchanged, propagationPolicy=policy
            )


def _unblocked(node: Node) -> list[Object]:
    """Its references with none of them blocking; empty if that changes nothing."""
    changed = [
        found | {"blockOwnerDeletion": False} if found.get("blockOwnerDeletion") else found for found in node.owners
    ]
    return changed if changed != node.owners else []


def _refers_to(reference: Object, namespace: str, owner: Node) -> bool:
    same_group = split_api_version(reference["apiVersion"])[0] == split_api_version(owner.api_version)[0]
    return same_group and reference["kind"] == owner.kind and owner.namespace in ("", namespace)
