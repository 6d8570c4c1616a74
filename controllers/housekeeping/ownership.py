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
    def of(cls, record: Record) -> "Node":
        obj = orjson.loads(record.data)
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
