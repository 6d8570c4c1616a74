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
from .hindrance import RESOURCES, Hindrance
from .volume_limits import CSI_NODES

# Groups of them. No pod has such a key.
CROWDED, SOCIABLE, CLAIMANTS, DEVICE_USERS = "crowded", "sociable", "claimants", "device users"
HELPED = "helped"  # by the change of a node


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
            informer(resource).observers.append(lambda *_: self.reconsider(CLAIMANTS))
        for resource in (RESOURCE_CLAIMS, SLICES):
            informer(resource).observers.append(lambda *_: self.reconsider(DEVICE_USERS))
        informer(DEVICE_CLASSES).observers.append(lambda *_: self.reconsider())  # it may stand for any resource

    def add(self, pod: Object, hindrance: Hindrance | None = None) -> None:
        key, priority = key_for(pod), pod["spec"].get("priority", 0)
        self._unhelped[key] = priority, hindrance
        belongs = {CROWDED: RESOURCES in hindrance.filters} if hindrance else self._possible_groups(pod)
        for group in filter(belongs.get, belongs):
            self.groups[group][key] = priority

    def _possible_groups(self, pod: Object) -> dict[str, bool]:
        spec = pod["spec"]
        return {
            CROWDED: True,
            SOCIABLE: "affinity" in spec or "topologySpreadConstraints" in spec,
            CLAIMANTS: any(claims_of(pod)) or any(each.keys() & PLUGINS for each in spec.get("volumes", ())),
            DEVICE_USERS: uses_devices(self._informer, self._features, pod),
        }

    def discard(self, key: str) -> None:
        self._unhelped.pop(key, None)
        for members in self.groups.values():
            members.pop(key, None)

    def reconsider(self, group: str = CROWDED) -> None:
        """By default, since room has come free."""
        if self.groups[group]:
            self._enqueue(group)

    def release(self, group: str) -> None:
        members = self.groups[group]
        for key in sorted(members, key=members.__getitem__, reverse=True):
            self._enqueue(key)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if _offer(old) == _offer(new):
            return
        for key, (priority, hindrance) in list(self._unhelped.items()):
            if hindrance is None or (new and hindrance.is_eased_by(old, new)):
                del self._unhelped[key]
                self.groups[HELPED][key] = priority
        self.reconsider(HELPED)

    def _volume_changed(self, old: Object | None, new: Object | None) -> None:
        if new and "claimRef" not in new["spec"]:
            self.reconsider(CLAIMANTS)
        self._claims_changed(key for volume in (old, new) if volume for key in by_claim(volume))

    def _claims_changed(self, keys: Iterable[str]) -> None:
        for key in keys if self.groups[CLAIMANTS] else ():
            for pod in self._informer("pods").lookup(claims_of, key):
                if key_for(pod) in self.groups[CLAIMANTS]:
                    self._enqueue(key_for(pod))


def _offer(node: Object | None) -> object:
    return node and (labels_of(node), node["spec"], node["status"].get("allocatable"))
