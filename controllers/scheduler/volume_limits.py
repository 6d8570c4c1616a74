"""What other pods' volumes leave for a pod: disks and claims that cannot be shared, and a node's attach limits."""

from collections import Counter
from collections.abc import Iterator

from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ...registry.versions.features import Features
from ..volumes.matching import ATTACHMENTS, CLAIMS, VOLUMES, by_attached_node
from ..volumes.migration import PLUGINS, Handle, driver_of, handle_of, migrated_plugin, translated
from .occupancy import Demand, Disk, Load, Occupancy

CSI_NODES = "csinodes.storage.k8s.io"
TOO_MANY = "node(s) exceed max volume count"

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)
_MIGRATED_PLUGINS = "storage.alpha.kubernetes.io/migrated-plugins"
_UNCOUNTED = ("kubernetes.io/azure-file", "kubernetes.io/vsphere-volume")
_PORTWORX = "kubernetes.io/portworx-volume"  # before 1.36, it counts only where the CSINode lists it


def volume_conflict(
    informer: InformerFactory, features: Features, occupancy: Occupancy, demand: Demand, node: str
) -> str:
    load = occupancy.loads[node]
    for disk in demand.disks:
        if Disk(disk.identity, False) in load.disks or (not disk.is_shared and Disk(disk.identity, True) in load.disks):
            return "node(s) had no available disk"
    for key in demand.claims:
        if key in occupancy.claims and "ReadWriteOncePod" in informer(CLAIMS).objects[key]["spec"]["accessModes"]:
            return _IN_USE
    csi_node = informer(CSI_NODES).get("", node)
    if csi_node and _Attachable(informer, features, csi_node).exceed(demand, load):
        return TOO_MANY
    return ""


class _Attachable:
    """The volumes that count against the limits of one node."""

    def __init__(self, informer: InformerFactory, features: Features, csi_node: Object) -> None:
        self._informer, self._csi_node = informer, csi_node
        is_listed = _PORTWORX in annotations_of(csi_node).get(_MIGRATED_PLUGINS, "").split(",")
        self._uncounted = _UNCOUNTED if is_listed or features.since("1.36") else (*_UNCOUNTED, _PORTWORX)

    def exceed(self, demand: Demand, load: Load) -> bool:
        drivers = self._csi_node["spec"].get("drivers") or ()
        limits = {each["name"]: count for each in drivers if (count := dig(each, "allocatable", "count")) is not None}
        if not limits:
            return False
        used = self._handles(load)
        added = self._handles(demand) - used
        counts = Counter(handle.driver for handle in (*used.union(self._attached()), *added))
        return any(counts[driver] > limits[driver] for driver, _ in added if driver in limits)

    def _handles(self, user: Demand | Load) -> set[Handle]:
        claims = filter(None, map(self._informer(CLAIMS).objects.get, user.claims))
        disks = (disk.identity for disk in user.disks if disk.identity[0] in PLUGINS)
        inline = (translated(source, name) for source, *_, name in disks if PLUGINS[source].name not in self._uncounted)
        return {*filter(None, map(self._handle_of, claims)), *inline}

    def _handle_of(self, claim: Object) -> Handle | None:
        """A claim without a volume stands for the one that it will get."""
        if volume := self._informer(VOLUMES).get("", claim["spec"].get("volumeName", "")):
            return None if migrated_plugin(volume) in self._uncounted else handle_of(volume)
        provisioner = dig(self._informer(STORAGE_CLASSES).get("", storage_class_of(claim)), "provisioner")
        is_counted = provisioner and provisioner not in self._uncounted
        return Handle(driver_of(provisioner), claim["metadata"]["uid"]) if is_counted else None

    def _attached(self) -> Iterator[Handle]:
        """By their VolumeAttachments, which count only for volumes that are CSI's own."""
        for attachment in self._informer(ATTACHMENTS).lookup(by_attached_node, key_for(self._csi_node)):
            volume = self._informer(VOLUMES).get("", attachment["spec"]["source"].get("persistentVolumeName", ""))
            if name := dig(volume, "spec", "csi", "volumeHandle"):
                yield Handle(attachment["spec"]["attacher"], name)
