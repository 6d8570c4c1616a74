"""The pods that a DaemonSet makes."""

from ....registry.meta.objects import Object, annotations_of, dig, labels_of
from ...nodes.placement import REQUIRED
from ..history import REVISION_LABEL, revision_of
from ..pod_owner import add_to, pod_from

_GENERATION_LABEL = "pod-template-generation"
_GENERATION = "deprecated.daemonset.template.generation"
_TOLERATED = {
    **dict.fromkeys(("not-ready", "unreachable"), "NoExecute"),
    **dict.fromkeys(("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"), "NoSchedule"),
}


def tolerant(spec: Object) -> Object:
    """A daemon stays on its node through trouble that drives other pods away."""
    names = _TOLERATED | ({"network-unavailable": "NoSchedule"} if spec.get("hostNetwork") else {})
    added = {
        (f"node.kubernetes.io/{name}", effect): {
            "key": f"node.kubernetes.io/{name}",
            "operator": "Exists",
            "effect": effect,
        }
        for name, effect in names.items()
    }
    own = [
        added.pop((found.get("key"), found.get("effect")), found) if found.get("operator") == "Exists" else found
        for found in spec.get("tolerations", ())
    ]
    return spec | {"tolerations": [*own, *added.values()]}


def new_pod(owner: Object, node: str, digest: str) -> Object:
    """The scheduler places it, by an affinity for that one node."""
    pod = pod_from(owner)
    generation = annotations_of(owner).get(_GENERATION)
    add_to(
        pod["metadata"],
        "labels",
        {REVISION_LABEL: digest} | ({_GENERATION_LABEL: generation} if generation else {}),
    )
    only_there = {
        "nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]
    }
    affinity = pod["spec"].get("affinity", {})
    affinity = affinity | {"nodeAffinity": affinity.get("nodeAffinity", {}) | {REQUIRED: only_there}}
    return pod | {"spec": tolerant(pod["spec"]) | {"affinity": affinity}}


def node_of(pod: Object) -> str:
    terms = dig(pod["spec"], "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms") or ()
    named = (rule["values"][0] for term in terms for rule in term.get("matchFields", ()) if rule["operator"] == "In")
    return pod["spec"].get("nodeName") or next(named, "")


def is_updated(owner: Object, pod: Object, digest: str) -> bool:
    generation = annotations_of(owner).get(_GENERATION)
    return revision_of(pod) == digest or (
        generation is not None and labels_of(pod).get(_GENERATION_LABEL) == generation
    )
