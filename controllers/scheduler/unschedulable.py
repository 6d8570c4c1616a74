"""The pods that were set aside, and the changes that may help them."""

from collections.abc import Callable, Iterable

from ...registry.helpers.device_classes import DEVICE_CLASSES, RESOURCE_CLAIMS
from ...registry.helpers.storage_classes import STORAGE_CLASSES
from ...registry.meta.objects import Object, labels_of
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..devices.claims import SLICES, uses_devices
from ..volumes.matching import ATTACHMENTS, CLAIMS, VOLUMES, by_claim, claims_of
from ..volumes.migration import PLUGINS
from .claims import CAPACITIES, DRIVERS
from .hindrance import OF_NEIGHBOURS, OF_STORAGE, RESOURCES, Hindrance
from .occupancy import Demand
from .volume_limits import CSI_NODES

# Groups of them. No pod has such a key.
CROWDED, SOCIABLE, CLAIMANTS, DEVICE_USERS = "crowded", "sociable", "claimants", "device users"
HELPED = "helped"  # by the change of a node or of another pod


class Unschedulable:
    def __init__(self, informer: InformerFactory, features: Features, enqueue: Callable[[str], None]) -> None:
        """`enqueue` is given the key of a pod or of a group."""
        # With the pods' priorities.
        self.groups: dict[str, dict[str, int]] = {
            group: {} for group in (CROWDED, SOCIABLE, CLAIMANTS, DEVICE_USERS, HELPED)
        }
        self._unhelped: dict[str, tuple[int, Hindrance | None]] = {}
        self._informer, self._features, self._enqueue = informer, features, enqueue
        informer("nodes").observers.append(self._node_changed)
        informer(CLAIMS).observers.append(lambda old, new: self._claims_changed([key_for(new or old or {})]))
        informer(VOLUMES).observers.append(self._volume_changed)
        for resource in (STORAGE_CLASSES, CSI_NODES, DRIVERS, CAPACITIES, ATTACHMENTS):
            informer(resource).observers.append(lambda *_: self._reconsider(CLAIMANTS))
        for resource in (RESOURCE_CLAIMS, SLICES, DEVICE_CLASSES):
            informer(resource).observers.append(lambda *_: self._reconsider(DEVICE_USERS))
        informer(DEVICE_CLASSES).observers.append(lambda *_: self._reconsider(CROWDED))  # it may stand for any resource

    def add(self, pod: Object, hindrance: Hindrance | None = None) -> None:
        key, priority = key_for(pod), pod["spec"].get("priority", 0)
        self._unhelped[key] = priority, hindrance
        belongs = _groups_for(hindrance.filters) if hindrance else _possible_groups(pod)
        belongs[DEVICE_USERS] = uses_devices(self._informer, self._features, pod)
        for group in filter(belongs.get, belongs):
            self.groups[group][key] = priority

    def discard(self, key: str) -> None:
        self._unhelped.pop(key, None)
        for members in self.groups.values():
            members.pop(key, None)

    def _reconsider(self, group: str) -> None:
        if self.groups[group]:
            self._enqueue(group)

    def release(self, group: str) -> None:
        members = self.groups[group]
        for key in sorted(members, key=members.__getitem__, reverse=True):
            self._enqueue(key)

    def neighbour_changed(self, old: Demand | None, new: Demand | None) -> None:
        """A pod has come to a node, changed there or left it. Room that was only kept for it counts too."""
        if old and (new is None or new.amounts != old.amounts) and self.groups[CROWDED]:
            self._enqueue(CROWDED)
        if self.groups[SOCIABLE]:
            self._help(self.groups[SOCIABLE], lambda hindrance: hindrance.is_eased_by_pod(old, new))

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if _offer(old) != _offer(new):
            self._help(self._unhelped, lambda hindrance: hindrance.is_eased_by_node(old, new))

    def _help(self, keys: Iterable[str], is_eased: Callable[[Hindrance], bool]) -> None:
        for key in [key for key in keys if key in self._unhelped]:
            priority, hindrance = self._unhelped[key]
            if hindrance is None or is_eased(hindrance):
                del self._unhelped[key]
                self.groups[HELPED][key] = priority
        self._reconsider(HELPED)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        if new and "claimRef" not in new["spec"]:
            self._reconsider(CLAIMANTS)
        self._claims_changed(key for volume in (old, new) if volume for key in by_claim(volume))

    def _claims_changed(self, keys: Iterable[str]) -> None:
        for key in keys if self.groups[CLAIMANTS] else ():
            for pod in self._informer("pods").lookup(claims_of, key):
                if key_for(pod) in self.groups[CLAIMANTS]:
                    self._enqueue(key_for(pod))


def _groups_for(filters: frozenset[str]) -> dict[str, bool]:
    return {
        CROWDED: RESOURCES in filters,
        SOCIABLE: bool(filters & OF_NEIGHBOURS),
        CLAIMANTS: bool(filters & OF_STORAGE),
    }


def _possible_groups(pod: Object) -> dict[str, bool]:
    spec = pod["spec"]
    return {
        CROWDED: True,
        SOCIABLE: "affinity" in spec or "topologySpreadConstraints" in spec,
        CLAIMANTS: any(claims_of(pod)) or any(each.keys() & PLUGINS for each in spec.get("volumes", ())),
    }


def _offer(node: Object | None) -> object:
    return node and (labels_of(node), node["spec"], *map(node["status"].get, ("allocatable", "declaredFeatures")))
