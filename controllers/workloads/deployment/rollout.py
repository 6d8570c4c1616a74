"""A Deployment with its ReplicaSets, and the sizes that they should have next."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from ....registry.gocompat.text import parse_int
from ....registry.meta.objects import Object, annotations_of
from ....registry.schema.table import Table
from ...pods import MAX_COUNT, portion
from .templates import are_alike

REVISION = "deployment.kubernetes.io/revision"
REVISION_HISTORY = "deployment.kubernetes.io/revision-history"
DESIRED_REPLICAS = "deployment.kubernetes.io/desired-replicas"
MAX_REPLICAS = "deployment.kubernetes.io/max-replicas"
ROLLBACK_TO = "deprecated.deployment.rollback.to"
NOT_INHERITED = (
    *(REVISION, REVISION_HISTORY, DESIRED_REPLICAS, MAX_REPLICAS, ROLLBACK_TO),
    "kubectl.kubernetes.io/last-applied-configuration",
)

Sizes = Iterator[tuple[Object, int]]  # ReplicaSets, each with its next size


def size_of(replica_set: Object) -> int:
    size: int = replica_set["spec"]["replicas"]
    return size


def counted(replica_sets: Iterable[Object], field: str) -> int:
    return sum(replica_set["status"].get(field, 0) for replica_set in replica_sets)


def noted(replica_set: Object, annotation: str) -> int | None:
    with suppress(ValueError):
        return parse_int(annotations_of(replica_set).get(annotation, ""))
    return None


def noted_count(replica_set: Object, annotation: str) -> int | None:
    number = noted(replica_set, annotation)
    return number if number is not None and 0 <= number <= MAX_COUNT else None


def revision_of(replica_set: Object) -> int:
    return noted(replica_set, REVISION) or 0


def inherited(obj: Object) -> dict[str, str]:
    """The annotations that pass between a Deployment and its ReplicaSets."""
    return {key: value for key, value in annotations_of(obj).items() if key not in NOT_INHERITED}


def resized(replica_set: Object, size: int) -> Object:
    return replica_set | {"spec": replica_set["spec"] | {"replicas": size}}


class Rollout:
    def __init__(self, deployment: Object, replica_sets: list[Object], table: Table) -> None:
        self.table = table
        self.deployment = deployment
        self.spec = deployment["spec"]
        self.replicas: int = self.spec["replicas"]
        self.rolls = self.spec["strategy"]["type"] == "RollingUpdate"
        # Oldest first. Many are made within one second here, so the revision settles ties.
        self.sets = sorted(replica_sets, key=lambda found: (found["metadata"]["creationTimestamp"], revision_of(found)))
        template = self.spec["template"]
        self.new = next((found for found in self.sets if are_alike(found["spec"]["template"], template, table)), None)
        self.old = [found for found in self.sets if found is not self.new]
        self.active = list(filter(size_of, self.sets))
        self.total = sum(map(size_of, self.sets))

    @cached_property
    def surge(self) -> int:
        return self._limit("maxSurge", round_up=True)

    @cached_property
    def min_available(self) -> int:
        unavailable = self._limit("maxUnavailable", round_up=False)
        if self.rolls and not unavailable and not self.surge:
            unavailable = 1  # both were rounded down to nothing, and no pod could ever be replaced
        return max(self.replicas - unavailable, 0)

    def _limit(self, name: str, *, round_up: bool) -> int:
        return (
            portion(self.spec["strategy"]["rollingUpdate"][name], self.replicas, round_up=round_up) if self.rolls else 0
        )

    @property
    def size_notes(self) -> dict[str, str]:
        """Annotations by which a later sync tells that the Deployment was scaled, and from what."""
        return {DESIRED_REPLICAS: str(self.replicas), MAX_REPLICAS: str(self.replicas + self.surge)}

    @property
    def was_scaled(self) -> bool:
        return any(noted_count(found, DESIRED_REPLICAS) not in (None, self.replicas) for found in self.active)

    @property
    def next_revision(self) -> int:
        return max(map(revision_of, self.old), default=0) + 1

    def new_size(self) -> int:
        """As far as the surge lets the new set grow."""
        if not self.rolls:
            return self.replicas
        room = max(self.replicas + self.surge - self.total, 0)
        return min((size_of(self.new) if self.new else 0) + room, self.replicas)

    def shrink_old(self) -> Sizes:
        """Pods that are not available go first, since that costs nothing. Then as many others as can be spared."""
        assert self.new
        starting = size_of(self.new) - counted([self.new], "availableReplicas")
        allowance = self.total - self.min_available - starting
        if allowance <= 0:
            return
        sizes = []
        for old in self.old:
            cut = max(min(size_of(old) - counted([old], "availableReplicas"), allowance), 0)
            allowance -= cut
            sizes.append(size_of(old) - cut)
            if cut:
                yield old, sizes[-1]
        # A set's status lags behind its size, and pods that it is about to remove cannot be counted on.
        spare = (
            sum(min(size_of(found), counted([found], "availableReplicas")) for found in self.sets) - self.min_available
        )
        for old, size in zip(self.old, sizes, strict=True):
            cut = max(min(size, spare), 0)
            spare -= cut
            if cut:
                yield resized(old, size), size - cut

    def rescale(self) -> Sizes:
        """Follow `spec.replicas` without taking the rollout any further."""
        if len(self.active) <= 1:
            for only in self.active or ([self.new] if self.new else self.sets[-1:]):
                if size_of(only) != self.replicas:  # else it keeps its old annotations, and the rollout sticks
                    yield only, self.replicas
        elif self._is_saturated():
            yield from ((old, 0) for old in self.old if size_of(old))
        elif self.rolls:
            yield from self._in_proportion()

    def _is_saturated(self) -> bool:
        new = self.new
        return new is not None and (
            size_of(new) == noted(new, DESIRED_REPLICAS) == counted([new], "availableReplicas") == self.replicas
        )

    def _in_proportion(self) -> Sizes:
        allowed = min(self.replicas + self.surge, MAX_COUNT) if self.replicas else 0
        left = allowed - self.total
        growing = left > 0
        # Among sets of one size, the newer gains first and the older loses first.
        ordered = sorted(self.active[::-1] if growing else self.active, key=size_of, reverse=True)
        sizes = []
        for found in ordered:
            before = noted_count(found, MAX_REPLICAS) or self.deployment["status"].get("replicas")
            share = math.floor(size_of(found) * allowed / before + 0.5) - size_of(found) if before and left else 0
            share = min(share, left) if growing else max(share, left)
            left -= share
            sizes.append(size_of(found) + share)
        sizes[0] = max(sizes[0] + left, 0)
        yield from zip(ordered, sizes, strict=True)
