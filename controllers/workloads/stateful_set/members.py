"""The pods and claims of a StatefulSet, each known by its ordinal."""

from ....registry.meta.objects import Object, controller_of, labels_of
from ...runtime.owners import owner_reference
from ..history import REVISION_LABEL, template_in
from ..owner import add_to, pod_from


def ordinals(owner: Object) -> range:
    start = owner["spec"].get("ordinals", {}).get("start", 0)
    return range(start, start + owner["spec"]["replicas"])


def ordinal_of(owner: Object, pod: Object) -> int | None:
    """None if the pod's name is not one of the set's."""
    parent, _, digits = pod["metadata"]["name"].rpartition("-")
    return int(digits) if parent == owner["metadata"]["name"] and digits.isdigit() else None


def pod_name(owner: Object, ordinal: int) -> str:
    return f"{owner['metadata']['name']}-{ordinal}"


def identity_labels(owner: Object, ordinal: int) -> dict[str, str]:
    return {
        "statefulset.kubernetes.io/pod-name": pod_name(owner, ordinal),
        "apps.kubernetes.io/pod-index": str(ordinal),
    }


def new_pod(owner: Object, ordinal: int, revision: Object) -> Object:
    pod, name = pod_from(owner, template_in(revision)), pod_name(owner, ordinal)
    pod["metadata"]["name"] = name
    add_to(pod["metadata"], "labels", identity_labels(owner, ordinal) | {REVISION_LABEL: revision["metadata"]["name"]})
    claimed = {
        volume: {"name": volume, "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}}
        for volume, claim in new_claims(owner, ordinal).items()
    }
    others = [volume for volume in pod["spec"].get("volumes", ()) if volume["name"] not in claimed]
    pod["spec"] |= {
        "hostname": name,
        "subdomain": owner["spec"].get("serviceName"),
        "volumes": [*claimed.values(), *others],
    }
    return pod


def new_claims(owner: Object, ordinal: int) -> dict[str, Object]:
    """By the name of their volume."""
    claims = {}
    for template in owner["spec"].get("volumeClaimTemplates", ()):
        volume = template["metadata"].get("name", "")
        meta = template["metadata"] | {
            "name": f"{volume}-{pod_name(owner, ordinal)}",
            "namespace": owner["metadata"]["namespace"],
            "labels": labels_of(template) | owner["spec"]["selector"].get("matchLabels", {}),
        }
        claims[volume] = {"metadata": meta, "spec": template["spec"]}
    return claims


def claim_owners(owner: Object, pod: Object, claim: Object) -> list[Object]:
    """The references by which the garbage collector carries out the retention policy."""
    present: list[Object] = claim["metadata"].get("ownerReferences", [])
    ours = {(holder["kind"], holder["metadata"]["name"]) for holder in (owner, pod)}
    others = [reference for reference in present if (reference["kind"], reference["name"]) not in ours]
    policy = owner["spec"]["persistentVolumeClaimRetentionPolicy"]
    if controller_of({"metadata": {"ownerReferences": others}}):
        return others
    if policy["whenScaled"] == "Delete" and (ordinal_of(owner, pod) or 0) not in ordinals(owner):
        return [*others, owner_reference(pod)]
    return [*others, owner_reference(owner)] if policy["whenDeleted"] == "Delete" else others


def is_doomed(claim: Object, name: str) -> bool:
    """Whether it goes with an earlier pod of this name, so that a new pod has to wait for a new claim."""
    owner = controller_of(claim)
    return "deletionTimestamp" in claim["metadata"] or bool(owner and (owner["kind"], owner["name"]) == ("Pod", name))
