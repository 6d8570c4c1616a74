"""What other pods' volumes leave for a pod: disks and claims that cannot be shared, and a node's attach limits."""

from collections import Counter
from collections.abc import Iterable

from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import InformerFactory
from ..volumes.matching import ATTACHMENTS, CLAIMS, VOLUMES, by_attached_node
from ..volumes.migration import driver_of
from .occupancy import Demand, Disk, Occupancy

CSI_NODES = "csinodes.storage.k8s.io"

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)

Handle = tuple[str, str]  # a driver, and its name for a volume


def volume_conflict(informer: InformerFactory, occupancy: Occupancy, demand: Demand, node: str) -> str:
    load = occupancy.loads[node]
    for disk in demand.disks:
        if Disk(disk.identity, False) in load.disks or (not disk.is_shared and Disk(disk.identity, True) in load.disks):
            return "node(s) had no available disk"
    for key in demand.claims:
        if key in occupancy.claims and "ReadWriteOncePod" in informer(CLAIMS).objects[key]["spec"]["accessModes"]:
            return _IN_USE
    if demand.claims and _exceeds_limit(informer, node, demand.claims, load.claims):
        return "node(s) exceed max volume count"
    return ""


def _exceeds_limit(informer: InformerFactory, node: str, wanted: Iterable[str], held: Iterable[str]) -> bool:
    drivers = dig(informer(CSI_NODES).get("", node), "spec", "drivers") or ()
    limits = {found["name"]: count for found in drivers if (count := dig(found, "allocatable", "count")) is not None}
    if not limits:
        return False
    used = _handles(informer, held)
    added = _handles(informer, wanted) - used
    sources = (found["spec"]["source"] for found in informer(ATTACHMENTS).lookup(by_attached_node, node))
    used.update(filter(None, (_handle(informer, source.get("persistentVolumeName", "")) for source in sources)))
    counts = Counter(driver for driver, _ in (*used, *added))
    return any(counts[driver] > limits[driver] for driver, _ in added if driver in limits)


def _handles(informer: InformerFactory, keys: Iterable[str]) -> set[Handle]:
    claims = filter(None, map(informer(CLAIMS).objects.get, keys))
    return set(filter(None, (_claim_handle(informer, claim) for claim in claims)))


def _claim_handle(informer: InformerFactory, claim: Object) -> Handle | None:
    """A claim without a volume stands for the one that it will get."""
    if (name := claim["spec"].get("volumeName")) in informer(VOLUMES).objects:
        return _handle(informer, name)
    storage_class = informer(STORAGE_CLASSES).get("", storage_class_of(claim))
    return (driver_of(storage_class["provisioner"]), claim["metadata"]["uid"]) if storage_class else None


def _handle(informer: InformerFactory, volume: str) -> Handle | None:
    source = dig(informer(VOLUMES).get("", volume), "spec", "csi")
    return (source["driver"], source["volumeHandle"]) if source else None
