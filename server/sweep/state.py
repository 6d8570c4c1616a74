"""What a cluster holds at the end of a run."""

from collections.abc import Iterator

import orjson

from ...registry.meta.objects import Object, controller_of
from ...storage.log import Log
from ...storage.record import Record
from .masking import Mask

# These tell how the cluster got there, and not where it is.
_NEVER_COMPARED = ("events", "leases", "ipaddresses")
# The built-in controllers make these from an owner, whose own spec and status are compared.
_DERIVED = ("pods", "replicasets", "controllerrevisions", "jobs", "endpointslices")
_BUILT_IN_OWNERS = ("v1", "apps/v1", "batch/v1")
_SUFFIX_LENGTH = 5


class EndState:
    def __init__(self, log: Log, first_revision: int, now: float) -> None:
        self.first_revision = first_revision  # what is no newer is as the run found it
        everything = [record for resource in log.resources() for record in log.records(resource)]
        self.records = [record for record in everything if is_compared(record.resource) and not _is_derived(record)]
        self.mask = Mask(dict(pair for record in everything for pair in _made_up(record)), now)


def plural_of(resource: str) -> str:
    return resource.partition(".")[0]


def is_compared(resource: str) -> bool:
    return not _is_among(resource, _NEVER_COMPARED)


def _is_among(resource: str, built_in: tuple[str, ...]) -> bool:
    plural, _, group = resource.partition(".")
    return plural in built_in and ("." not in group or group.endswith(".k8s.io"))


def _is_derived(record: Record) -> bool:
    if record.resource == "endpoints":
        return "endpoints.kubernetes.io/managed-by" in record.labels
    owner = controller_of(orjson.loads(record.data)) if _is_among(record.resource, _DERIVED) else None
    return owner is not None and owner["apiVersion"] in _BUILT_IN_OWNERS


def _made_up(record: Record) -> Iterator[tuple[str, str]]:
    """Its generated name and its addresses, which other objects may quote, each with what stands in for it."""
    if record.resource not in ("pods", "services") and b'"generateName"' not in record.data:
        return
    obj: Object = orjson.loads(record.data)
    prefix, name = obj["metadata"].get("generateName"), obj["metadata"]["name"]
    if prefix and name[:-_SUFFIX_LENGTH] == prefix[:58]:  # a name has 63 characters at most
        yield name, f"{prefix}*"
    if record.resource == "services":
        yield from ((address, "<ip>") for address in obj["spec"].get("clusterIPs", ()) if address != "None")
    elif record.resource == "pods":
        yield from ((address["ip"], "<ip>") for address in obj["status"].get("podIPs", ()))
