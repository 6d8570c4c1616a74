"""Spreads endpoints over EndpointSlices, and changes as few of those as it can."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import orjson

from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...storage.record import key_of
from ..runtime.controller import Controller
from ..runtime.owners import is_leaving, owner_reference
from .backends import stamped

SLICES = "endpointslices.discovery.k8s.io"
_SERVICE_NAME, _MANAGED_BY = "kubernetes.io/service-name", "endpointslice.kubernetes.io/managed-by"


class Group(NamedTuple):
    """What the endpoints of one slice have in common."""

    address_type: str
    ports: bytes  # as JSON

    @classmethod
    def of(cls, address_type: str, ports: list[Object] | None) -> "Group":
        named = [{"name": ""} | port for port in ports or ()]
        return cls(address_type, orjson.dumps(named, option=orjson.OPT_SORT_KEYS))


@dataclass
class Layout:
    """What the slices of one Service should hold."""

    owner: Object
    labels: dict[str, str]
    annotations: dict[str, str] = field(default_factory=dict)
    stamp: dict[str, str] | None = None  # in place of those: the trigger time, which is no reason of its own to write
    groups: dict[Group, list[Object]] = field(default_factory=dict)  # an empty one still gets a slice


def _by_service(found: Object) -> Iterator[Hashable]:
    labels = labels_of(found)
    yield labels.get(_MANAGED_BY), key_of(found["metadata"]["namespace"], labels.get(_SERVICE_NAME, ""))


def _identity(endpoint: Object) -> Hashable:
    return endpoint["addresses"][0], dig(endpoint, "targetRef", "uid")


class SliceWriter:
    def __init__(self, controller: Controller[str], manager: str, capacity: int) -> None:
        self._controller = controller
        self._manager = manager
        self._capacity = capacity
        self._slices = controller.observe(SLICES, self._changed)

    def _changed(self, old: Object | None, new: Object | None) -> None:
        for found in filter(None, (old, new)):
            if labels_of(found).get(_MANAGED_BY) == self._manager and (name := labels_of(found).get(_SERVICE_NAME)):
                self._controller.enqueue(key_of(found["metadata"]["namespace"], name))

    def _present(self, key: str) -> list[Object]:
        found = self._slices.lookup(_by_service, (self._manager, key))
        staying = (each for each in found if not is_leaving(each))
        return sorted(staying, key=lambda each: (-len(each["endpoints"] or ()), each["metadata"]["name"]))

    async def clear(self, key: str) -> None:
        await self._remove(self._present(key))

    async def _remove(self, slices: list[Object]) -> None:
        await self._controller.each(slices, lambda found: self._controller.delete(SLICES, found))

    async def write(self, layout: Layout) -> None:
        meta, client = layout.owner["metadata"], self._controller.client
        present, by_group = self._present(key_of(meta["namespace"], meta["name"])), dict[Group, list[Object]]()
        for found in present:
            if any(owner["uid"] == meta["uid"] for owner in found["metadata"].get("ownerReferences", ())):
                by_group.setdefault(Group.of(found["addressType"], found["ports"]), []).append(found)
        plan = [
            (group, found, endpoints)
            for group, wanted in layout.groups.items()
            for found, endpoints in self._spread(wanted, by_group.get(group, []))
        ]
        kept = {found["metadata"]["name"] for _, found, _ in plan if found}
        spare, writes = [found for found in present if found["metadata"]["name"] not in kept], []
        for group, holder, endpoints in plan:
            if holder is None or not self._is_current(holder, endpoints, layout):
                reused = holder or _take(spare, group.address_type)
                writes.append(
                    (client.update if reused else client.create, self._slice(layout, group, reused, endpoints))
                )
        await self._controller.each(writes, lambda write: write[0](SLICES, write[1]))
        await self._remove(spare)

    def _spread(self, endpoints: list[Object], present: list[Object]) -> list[tuple[Object | None, list[Object]]]:
        """Each slice, or None for a new one, with its endpoints. An endpoint stays in the slice where it is."""
        if not endpoints:
            return [(present[0] if present else None, [])]
        left = {_identity(endpoint): endpoint for endpoint in endpoints}
        placed = [
            (found, [left.pop(name) for name in map(_identity, found["endpoints"] or ()) if name in left])
            for found in present
        ]
        rest = iter(left.values())
        for _, held in sorted(placed, key=lambda pair: pair[1] == pair[0]["endpoints"]):
            held += islice(rest, max(self._capacity - len(held), 0))
        added = iter(lambda: list(islice(rest, self._capacity)), [])
        return [*(pair for pair in placed if pair[1]), *((None, held) for held in added)]

    def _labels(self, layout: Layout) -> dict[str, str]:
        return layout.labels | {_SERVICE_NAME: layout.owner["metadata"]["name"], _MANAGED_BY: self._manager}

    def _is_current(self, found: Object, endpoints: list[Object], layout: Layout) -> bool:
        annotated = layout.stamp is not None or annotations_of(found) == layout.annotations
        return annotated and (found["endpoints"] or []) == endpoints and labels_of(found) == self._labels(layout)

    def _slice(self, layout: Layout, group: Group, present: Object | None, endpoints: list[Object]) -> Object:
        owner = layout.owner["metadata"]
        meta = (
            present["metadata"] if present else {"generateName": f"{owner['name']}-", "namespace": owner["namespace"]}
        )
        annotations = layout.annotations if layout.stamp is None else stamped(meta.get("annotations", {}), layout.stamp)
        described = {"labels": self._labels(layout), "annotations": annotations or None}
        return {
            "metadata": meta | described | {"ownerReferences": [owner_reference(layout.owner)]},
            "addressType": group.address_type,
            "endpoints": endpoints or None,
            "ports": orjson.loads(group.ports) or None,
        }


def _take(spare: list[Object], address_type: str) -> Object | None:
    """One update does for a delete and a create, unless the address type would have to change."""
    index = next((index for index, found in enumerate(spare) if found["addressType"] == address_type), None)
    return None if index is None else spare.pop(index)
