"""What a pod's volume claims demand of its node."""

from collections.abc import Iterator

from ...registry.meta.objects import Object, annotations_of, dig, labels_of
from ...registry.registry import Registry
from ..nodes.placement import matches_any_term
from ..runtime.owners import is_leaving

CLAIMS, VOLUMES, CLASSES = "persistentvolumeclaims", "persistentvolumes", "storageclasses.storage.k8s.io"
SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Claims:
    def __init__(self, registry: Registry, pod: Object) -> None:
        self.unbound: list[Object] = []  # they wait for their first consumer
        self.obstacle = ""  # on any node
        self._registry = registry
        self._affinities: list[Object] = []
        for name in _claim_names(pod):
            self.obstacle = self.obstacle or self._add(
                name, registry.mirror(CLAIMS).get(pod["metadata"]["namespace"], name)
            )

    def _add(self, name: str, claim: Object | None) -> str:
        if claim is None:
            return f'persistentvolumeclaim "{name}" not found'
        if is_leaving(claim):
            return f'persistentvolumeclaim "{name}" is being deleted'
        phase, volume = claim["status"].get("phase"), claim["spec"].get("volumeName", "")
        if phase == "Lost":
            return f'persistentvolumeclaim "{name}" bound to non-existent persistentvolume "{volume}"'
        if phase == "Bound":
            if required := dig(self._registry.mirror(VOLUMES).objects.get(volume), "spec", "nodeAffinity", "required"):
                self._affinities.append(required)
        elif self._class_of(claim).get("volumeBindingMode") == "WaitForFirstConsumer":
            self.unbound.append(claim)
        else:
            return "pod has unbound immediate PersistentVolumeClaims"
        return ""

    def _class_of(self, claim: Object) -> Object:
        return self._registry.mirror(CLASSES).objects.get(claim["spec"].get("storageClassName", ""), {})

    def obstacle_on(self, node: Object) -> str:
        if not all(matches_any_term(required, node) for required in self._affinities):
            return "node(s) didn't match PersistentVolume's node affinity"
        if not all(self._could_bind(claim, node) for claim in self.unbound):
            return "node(s) didn't find available persistent volumes to bind"
        return ""

    def _could_bind(self, claim: Object, node: Object) -> bool:
        storage_class, name = self._class_of(claim), node["metadata"]["name"]
        if SELECTED_NODE in annotations_of(claim):
            return bool(annotations_of(claim)[SELECTED_NODE] == name)
        if storage_class["provisioner"] == "kubernetes.io/no-provisioner":
            volumes = self._registry.mirror(VOLUMES).all()
            return any(_is_free(volume, claim) and _reaches(volume, node) for volume in volumes)
        terms = storage_class.get("allowedTopologies") or [{}]
        return any(
            all(labels_of(node).get(rule["key"]) in rule["values"] for rule in term.get("matchLabelExpressions", ()))
            for term in terms
        )


def _is_free(volume: Object, claim: Object) -> bool:
    reserved_for = dig(volume, "spec", "claimRef", "name") or claim["metadata"]["name"]
    same_class = volume["spec"].get("storageClassName") == claim["spec"]["storageClassName"]
    return bool(same_class and reserved_for == claim["metadata"]["name"])


def _reaches(volume: Object, node: Object) -> bool:
    required = dig(volume, "spec", "nodeAffinity", "required")
    return required is None or matches_any_term(required, node)


def _claim_names(pod: Object) -> Iterator[str]:
    for volume in pod["spec"].get("volumes", ()):
        if "persistentVolumeClaim" in volume:
            yield volume["persistentVolumeClaim"]["claimName"]
        elif "ephemeral" in volume:
            yield f"{pod['metadata']['name']}-{volume['name']}"
