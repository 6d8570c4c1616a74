"""What a pod's volume claims demand of its node."""

from ...registry.helpers.storage_classes import STORAGE_CLASSES, storage_class_of
from ...registry.meta.objects import Object, annotations_of, labels_of
from ...registry.rest.informer import InformerFactory
from ..runtime.owners import is_leaving
from ..volumes.matching import (
    CLAIMS,
    SELECTED_NODE,
    VOLUMES,
    claims_of,
    free_volumes,
    is_reachable,
    reserved_volumes,
    waits_for_consumer,
)


class Claims:
    def __init__(self, informer: InformerFactory, pod: Object) -> None:
        self.unbound: list[Object] = []  # they wait for their first consumer
        self._informer = informer
        self._volumes: list[Object] = []
        self.obstacle = next(filter(None, map(self._add, claims_of(pod))), "")  # on any node

    def _add(self, key: str) -> str:
        claim, subject = (
            self._informer(CLAIMS).objects.get(key),
            f'persistentvolumeclaim "{key.partition("/")[2]}"',
        )
        if claim is None:
            return f"{subject} not found"
        if is_leaving(claim):
            return f"{subject} is being deleted"
        phase, name = claim["status"].get("phase"), claim["spec"].get("volumeName", "")
        if phase == "Lost":
            return f'{subject} bound to non-existent persistentvolume "{name}"'
        if phase == "Bound":
            self._volumes.append(self._informer(VOLUMES).objects.get(name, {}))
        elif not name and waits_for_consumer(self._informer, claim):
            self.unbound.append(claim)
        else:
            return "pod has unbound immediate PersistentVolumeClaims"
        return ""

    def obstacle_on(self, node: Object) -> str:
        if not all(is_reachable(volume, node) for volume in self._volumes):
            return "node(s) didn't match PersistentVolume's node affinity"
        if not all(self._could_bind(claim, node) for claim in self.unbound):
            return "node(s) didn't find available persistent volumes to bind"
        return ""

    def _could_bind(self, claim: Object, node: Object) -> bool:
        informer = self._informer
        if SELECTED_NODE in annotations_of(claim):
            return bool(annotations_of(claim)[SELECTED_NODE] == node["metadata"]["name"])
        if reserved := reserved_volumes(informer, claim):
            return any(is_reachable(volume, node) for volume in reserved)
        storage_class = informer(STORAGE_CLASSES).objects[storage_class_of(claim)]
        return bool(free_volumes(informer, claim, node)) or _provisions_on(storage_class, node)


def _provisions_on(storage_class: Object, node: Object) -> bool:
    return storage_class["provisioner"] != "kubernetes.io/no-provisioner" and any(
        all(labels_of(node).get(rule["key"]) in rule["values"] for rule in term.get("matchLabelExpressions", ()))
        for term in storage_class.get("allowedTopologies") or [{}]
    )
