"""What all the pods of a cluster are given."""

import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ...registry.kinds.core.container_logs import PodLogs
from ...registry.meta.addresses import Network
from ...registry.meta.clock import Clock
from ...registry.meta.tasks import Spawn
from ...registry.rest.informer import InformerFactory
from ...registry.versions.features import Features
from ..outcomes import Outcomes

if TYPE_CHECKING:
    from .volumes.manager import Volumes


class Pace(NamedTuple):
    """The time that a container lives in. Settling waits for the cluster's tasks, and not for the wall clock's."""

    clock: Clock
    spawn: Spawn


@dataclass(frozen=True)
class Host:
    informer: InformerFactory
    outcomes: Outcomes
    pod_logs: PodLogs
    volumes: Callable[[], "Volumes"]  # loaded for the first container that needs files
    service_ranges: list[Network]
    cluster: Pace
    wall: Pace
    dial: Callable[[str, int], Awaitable[socket.socket]]  # the pod that has this address
    features: Features
    has_attacher: bool  # whether any controller would attach a volume
    # Who is to be woken when an object changes, by its kind and key.
    held_back: defaultdict[tuple[str, str], set[Callable[[], None]]] = field(default_factory=lambda: defaultdict(set))

    def wake_those_lacking(self, kind: str, key: str) -> None:
        for wake in self.held_back.pop((kind, key), ()):
            wake()
