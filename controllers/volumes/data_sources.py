"""What a claim's `dataSource` must be like, before its volume can be made."""

from ...registry.meta.objects import Object, dig
from ...registry.rest.informer import InformerFactory
from ...storage.record import key_of
from ..runtime.owners import is_leaving
from .matching import CLAIMS, requested

SNAPSHOTS = "volumesnapshots.snapshot.storage.k8s.io"
_RESOURCES = {("", "PersistentVolumeClaim"): CLAIMS, ("snapshot.storage.k8s.io", "VolumeSnapshot"): SNAPSHOTS}


def by_data_source(claim: Object) -> list[tuple[str, str]]:
    """The resource and the key, if it is of a kind that a provisioner knows."""
    source = claim["spec"].get("dataSourceRef", {})
    resource = _RESOURCES.get((source.get("apiGroup") or "", source.get("kind", "")))
    return [(resource, key_of(claim["metadata"]["namespace"], source["name"]))] if resource else []


def is_for_a_populator(claim: Object) -> bool:
    return "dataSourceRef" in claim["spec"] and not by_data_source(claim)


def data_source_fault(informer: InformerFactory, claim: Object) -> str:
    for resource, key in by_data_source(claim):
        source = informer(resource).objects.get(key)
        if why := _fault(claim, source) if source else "does not exist":
            return f"the data source {claim['spec']['dataSourceRef']['kind']} {key} {why}"
    return ""


def _fault(claim: Object, source: Object) -> str:
    if is_leaving(source):
        return "is being deleted"
    if source["kind"] == "VolumeSnapshot":
        return "" if dig(source, "status", "readyToUse") else "is not ready to use"
    if source["status"].get("phase") != "Bound":
        return "is not bound"
    if source["spec"]["volumeMode"] != claim["spec"]["volumeMode"]:
        return "has another volume mode"
    return "is larger than the claim" if requested(source) > requested(claim) else ""
