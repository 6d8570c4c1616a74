"""One workload's pods, sorted into groups as they change, so that a sync need not read them all."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar

from ...registry.meta.objects import Object
from ..pods import available_from

T = TypeVar("T")
Slot = Any  # what tells a workload's pods apart: a name or an ordinal

ALL, ACTIVE, READY = "all", "active", "ready"


class Roster:
    def __init__(self) -> None:
        self.groups: dict[Hashable, dict[Slot, Object]] = {}  # none is empty
        self._memberships: dict[Slot, set[Hashable]] = {}
        self._derived: dict[Slot, Any] = {}
        self._warming: dict[Slot, Object] = {}
        self._min_ready_seconds = 0

    def __getitem__(self, group: Hashable) -> Mapping[Slot, Object]:
        """Copy it before an await."""
        return self.groups.get(group, {})

    def put(self, slot: Slot, pod: Object, groups: Iterable[Hashable]) -> None:
        memberships = {ALL, *groups}
        self._leave(slot, self._memberships.get(slot, memberships) - memberships)
        self._memberships[slot] = memberships
        for group in memberships:
            self.groups.setdefault(group, {})[slot] = pod
        if self._min_ready_seconds and slot in self[READY]:
            self._warming[slot] = pod

    def remove(self, slot: Slot) -> None:
        self._leave(slot, self._memberships.pop(slot, ()))

    def _leave(self, slot: Slot, groups: Iterable[Hashable]) -> None:
        self._derived.pop(slot, None)
        self._warming.pop(slot, None)
        for group in groups:
            del self.groups[group][slot]
            if not self.groups[group]:
                del self.groups[group]

    def derived(self, group: Hashable, compute: Callable[[Object], T]) -> list[T]:
        """`compute` of each pod in the group, remembered until the pod changes. Always give the same function."""
        pods = self[group]
        self._derived.update({slot: compute(pods[slot]) for slot in pods.keys() - self._derived.keys()})
        return list(map(self._derived.__getitem__, pods))

    def warming(self, min_ready_seconds: int, now: float) -> tuple[Mapping[Slot, Object], float]:
        """The Ready pods that are not yet available, and when the first of them will be."""
        if min_ready_seconds != self._min_ready_seconds:
            self._min_ready_seconds, self._warming = min_ready_seconds, dict(self[READY])
        moments = {slot: available_from(pod, min_ready_seconds) for slot, pod in self._warming.items()}
        self._warming = {slot: pod for slot, pod in self._warming.items() if moments[slot] > now}
        return self._warming, min(map(moments.__getitem__, self._warming), default=math.inf)
