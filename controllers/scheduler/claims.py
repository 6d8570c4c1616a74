"""What a pod's volume claims demand of its node, and how those that have waited for it would be bound there."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from ...registry.gocompat.text import quote
from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, controller_of, dig, labels_of
from ...registry.meta.quantity import Quantity
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..runtime.owners import is_leaving
from ..volumes import matching
from ..volumes.free_volumes import FreeVolumes
from ..volumes.matching import BIND_COMPLETED, CLAIMS, SELECTED_NODE, VOLUMES
from .census import selector_of

CAPACITIES, DRIVERS = "csistoragecapacities.storage.k8s.io", "csidrivers.storage.k8s.io"

_NO_VOLUME = "node(s) didn't find available persistent volumes to bind"
_PLACES = {  # each label, with the one that has replaced it
    f"{prefix}.kubernetes.io/{name}": f"topology.kubernetes.io/{name}"
    for prefix in ("failure-domain.beta", "topology")
    for name in ("zone", "region")
}


@dataclass
class Bindings:
    """What has yet to be written, for a pod's claims to be bound on one node."""

    static: list[tuple[Object, Object]] = field(default_factory=list)  # each claim with its volume
    provisioned: list[Object] = field(default_factory=list)
    obstacle: str = ""


class Claims:
    def __init__(self, informer: InformerFactory, free_volumes: FreeVolumes, pod: Object | None) -> None:
        """None stands for a pod without claims."""
        self.unbound: list[Object] = []  # they wait for their first consumer. The smallest is first.
        self._informer, self._free_volumes = informer, free_volumes
        self._volumes: list[Object] = []
        self.obstacle = next(self._faults(pod), "") if pod else ""  # on any node
        self.unbound.sort(key=matching.requested)

    def _faults(self, pod: Object) -> Iterator[str]:
        volumes = pod["spec"].get("volumes", ())
        named = {name: "ephemeral" in volume for volume in volumes if (name := matching.claim_name(pod, volume))}
        claims = {name: self._informer(CLAIMS).get(pod["metadata"]["namespace"], name) for name in named}
        yield from (f"{_subject(name)} not found" for name in named if not claims[name] and not named[name])
        for name, claim in claims.items():
            yield from _claim_faults(pod, name, claim, is_ephemeral=named[name])
        bound = []
        for claim in filter(None, claims.values()):
            if "volumeName" in claim["spec"] and BIND_COMPLETED in annotations_of(claim):
                bound.append(claim["spec"]["volumeName"])
            elif "volumeName" not in claim["spec"] and matching.waits_for_consumer(self._informer, claim):
                self.unbound.append(claim)
            else:
                yield "pod has unbound immediate PersistentVolumeClaims"
        stored = self._informer(VOLUMES).objects
        yield from (f"persistentvolume {quote(name)} not found" for name in bound if name not in stored)
        self._volumes = [stored[name] for name in bound]

    def obstacles_on(self, node: Object) -> list[str]:
        reasons = []
        if not all(matching.is_reachable(volume, node) for volume in self._volumes):
            reasons.append("node(s) didn't match PersistentVolume's node affinity")
        if self.unbound and (obstacle := self.bindings_on(node).obstacle):
            reasons.append(obstacle)
        if not reasons and not all(_is_in_zone(volume, node) for volume in self._volumes):
            reasons.append("node(s) had no available volume zone")
        return reasons

    def bindings_on(self, node: Object) -> Bindings:
        bindings = Bindings()
        for claim in self.unbound:
            if SELECTED_NODE in annotations_of(claim):
                bindings.obstacle = "" if annotations_of(claim)[SELECTED_NODE] == key_for(node) else _NO_VOLUME
            elif any(matching.is_reachable(found, node) for found in matching.reserved_volumes(self._informer, claim)):
                continue
            elif volume := self._free_volumes.best(claim, node, but=[taken for _, taken in bindings.static]):
                bindings.static.append((claim, volume))
            else:
                bindings.provisioned.append(claim)
                bindings.obstacle = self._provisioning_obstacle(claim, node)
            if bindings.obstacle:
                break
        return bindings

    def _provisioning_obstacle(self, claim: Object, node: Object) -> str:
        storage_class = self._informer(STORAGE_CLASSES).objects[storage_class_of(claim)]
        if storage_class["provisioner"] == "kubernetes.io/no-provisioner" or not _is_allowed(storage_class, node):
            return _NO_VOLUME
        if not dig(self._informer(DRIVERS).get("", storage_class["provisioner"]), "spec", "storageCapacity"):
            return ""
        capacities = self._informer(CAPACITIES).lookup(_by_class, key_for(storage_class))
        has_room = any(_has_room(capacity, claim, node) for capacity in capacities)
        return "" if has_room else "node(s) did not have enough free storage"


def _subject(name: str) -> str:
    return f"persistentvolumeclaim {quote(name)}"


def _claim_faults(pod: Object, name: str, claim: Object | None, *, is_ephemeral: bool) -> Iterator[str]:
    if claim is None:
        yield f"waiting for ephemeral volume controller to create the {_subject(name)}"
    elif claim["status"].get("phase") == "Lost":
        yield f"{_subject(name)} bound to non-existent persistentvolume {quote(claim['spec'].get('volumeName', ''))}"
    elif is_leaving(claim):
        yield f"{_subject(name)} is being deleted"
    elif is_ephemeral and dig(controller_of(claim), "uid") != pod["metadata"]["uid"]:
        yield f"PVC {key_for(claim)} was not created for pod {key_for(pod)} (pod is not owner)"


def _is_in_zone(volume: Object, node: Object) -> bool:
    """A node that says nothing of where it is takes any volume."""
    labels, wanted = labels_of(node), labels_of(volume)
    return labels.keys().isdisjoint(_PLACES) or all(
        labels.get(key, labels.get(newer)) in wanted[key].split("__")
        for key, newer in _PLACES.items()
        if wanted.get(key)
    )


def _is_allowed(storage_class: Object, node: Object) -> bool:
    terms = [term.get("matchLabelExpressions", ()) for term in storage_class.get("allowedTopologies", ())]
    return not terms or any(
        rules and all(labels_of(node).get(rule["key"]) in rule["values"] for rule in rules) for rules in terms
    )


def _by_class(capacity: Object) -> Iterator[Hashable]:
    yield capacity["storageClassName"]


def _has_room(capacity: Object, claim: Object, node: Object) -> bool:
    limit, selector = (
        capacity.get("maximumVolumeSize", capacity.get("capacity")),
        selector_of(capacity.get("nodeTopology")),
    )
    is_near = selector is not None and selector.matches(labels_of(node))
    return is_near and limit is not None and Quantity.parse(limit) >= matching.requested(claim)
