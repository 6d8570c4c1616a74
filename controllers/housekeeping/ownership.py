"""Who owns what, for every stored object."""

from collections.abc import Collection
from dataclasses import dataclass

import orjson

from ...registry.meta.metadata import FOREGROUND, ORPHAN
from ...registry.meta.objects import Object
from ...storage.record import Record

Place = tuple[str, str]  # a resource's name in the log, and an object's key


@dataclass(slots=True)
class Node:
    """What garbage collection needs of an object."""

    place: Place
    revision: int
    api_version: str
    kind: str
    namespace: str
    name: str
    uid: str
    owners: list[Object]
    finalizers: list[str]
    leaving: bool

    @classmethod
    def of(cls, record: Record, obj: Object | None = None) -> "Node":
        """`obj` is the record's object, if that is at hand."""
        obj = obj or orjson.loads(record.data)
        meta = obj["metadata"]
        return cls(
            (record.resource, record.key),
            record.revision,
            obj["apiVersion"],
            obj["kind"],
            meta.get("namespace", ""),
            meta["name"],
            meta["uid"],
            meta.get("ownerReferences") or [],
            meta.get("finalizers") or [],
            "deletionTimestamp" in meta,
        )

    def is_named_by(self, reference: Object, namespace: str) -> bool:
        """Exactly so, by a dependent in that namespace."""
        named = reference["apiVersion"], reference["kind"], reference["name"]
        return named == (self.api_version, self.kind, self.name) and self.namespace in ("", namespace)

    def follow(self, record: Record, meta: Object) -> bool:
        """Move on to a later revision, unless it has changed in a way that matters."""
        facts = meta["uid"], meta.get("ownerReferences") or [], meta.get("finalizers") or []
        if self.leaving or "deletionTimestamp" in meta or facts != (self.uid, self.owners, self.finalizers):
            return False
        self.revision = record.revision
        return True

    @property
    def awaits_dependents(self) -> bool:
        return self.leaving and FOREGROUND in self.finalizers

    @property
    def orphans_dependents(self) -> bool:
        return self.leaving and ORPHAN in self.finalizers

    def blocks(self, owner: "Node") -> bool:
        return any(found["uid"] == owner.uid and found.get("blockOwnerDeletion") for found in self.owners)

    def outline(self) -> Object:
        meta = {"name": self.name, "uid": self.uid} | ({"namespace": self.namespace} if self.namespace else {})
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": meta}


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[Place, Node] = {}
        self.by_uid: dict[str, Node] = {}
        # Deleted owners that are still referred to. By then their kind may no longer be served.
        self.departed: dict[str, Node] = {}
        self._dependents: dict[str, dict[Place, Node]] = {}

    def dependents(self, uid: str) -> Collection[Node]:
        return self._dependents.get(uid, {}).values()

    def has_all_owners(self, node: Node) -> bool:
        """Whether they are plainly there to stay, as those of most new objects are."""
        for reference in node.owners:
            owner = self.by_uid.get(reference["uid"])
            if owner is None or owner.leaving or not owner.is_named_by(reference, node.namespace):
                return False
        return True

    def put(self, place: Place, new: Node | None) -> Node | None:
        """Add, replace or (with None) remove. Returns what was there."""
        old = self.nodes.pop(place, None)
        if old:
            self.by_uid.pop(old.uid, None)
            if old.uid in self._dependents:
                self.departed[old.uid] = old
        owners = {owner["uid"] for owner in new.owners} if new else set()
        if new:
            self.nodes[place] = self.by_uid[new.uid] = new
            self.departed.pop(new.uid, None)
            for uid in owners:
                self._dependents.setdefault(uid, {})[place] = new
        for uid in {owner["uid"] for owner in old.owners} - owners if old else ():
            del self._dependents[uid][place]
            if not self._dependents[uid]:
                del self._dependents[uid]
                self.departed.pop(uid, None)
        return old
