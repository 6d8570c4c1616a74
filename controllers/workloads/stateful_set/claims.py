"""A StatefulSet's volume claims, and the references by which the garbage collector carries out its retention policy."""

from ....registry.meta.objects import Object, labels_of
from ...runtime.owners import owner_reference


def claim_prefixes(owner: Object) -> dict[str, Object]:
    """Each template, by how the names of its claims begin."""
    templates = owner["spec"].get("volumeClaimTemplates", ())
    return {f"{volume_of(template)}-{owner['metadata']['name']}": template for template in templates}


def volume_of(template: Object) -> str:
    return str(template["metadata"].get("name", ""))


def new_claims(owner: Object, ordinal: int) -> dict[str, Object]:
    """By the name of their volume."""
    claims = {}
    for prefix, template in claim_prefixes(owner).items():
        meta = template["metadata"] | {
            "name": f"{prefix}-{ordinal}",
            "namespace": owner["metadata"]["namespace"],
            "labels": labels_of(template) | owner["spec"]["selector"].get("matchLabels", {}),
        }
        claims[volume_of(template)] = {"metadata": meta, "spec": template["spec"]}
    return claims


def references_of(claim: Object) -> list[Object]:
    return list(claim["metadata"].get("ownerReferences", ()))


def _names(reference: Object, holder: Object) -> bool:
    return all(reference[field] == owner_reference(holder)[field] for field in ("apiVersion", "kind", "name"))


def _is_stale(claim: Object, *holders: Object) -> bool:
    """Whether it belongs to an earlier object of the same name."""
    return any(
        _names(reference, holder) and reference["uid"] != holder["metadata"]["uid"]
        for reference in references_of(claim)
        for holder in holders
    )


def _foreign(claim: Object, owner: Object, pod: Object) -> list[Object]:
    return [found for found in references_of(claim) if not _names(found, owner) and not _names(found, pod)]


def has_rival(claim: Object, owner: Object, pod: Object) -> bool:
    """Whether another controller keeps the policy from applying."""
    return "Delete" in _policy(owner).values() and (
        _is_stale(claim, owner, pod) or any(found.get("controller") for found in _foreign(claim, owner, pod))
    )


def due_references(claim: Object, owner: Object, pod: Object, *, is_surplus: bool) -> list[Object]:
    others, policy = _foreign(claim, owner, pod), _policy(owner)
    if _is_stale(claim, owner, pod):
        return references_of(claim)
    if has_rival(claim, owner, pod):
        return others
    if is_surplus and policy["whenScaled"] == "Delete":
        ours = [owner_reference(pod)]
    else:
        ours = [owner_reference(owner)] if policy["whenDeleted"] == "Delete" else []
    is_settled = [found for found in references_of(claim) if found not in others] == ours
    return references_of(claim) if is_settled else others + ours


def is_doomed(claim: Object, owner: Object, pod_name: str) -> bool:
    """Whether it goes with an earlier pod of this name, so that a new pod has to wait for a new claim."""
    return _policy(owner)["whenScaled"] == "Delete" and any(
        (found["kind"], found["name"]) == ("Pod", pod_name) for found in references_of(claim)
    )


def _policy(owner: Object) -> Object:
    policy: Object = owner["spec"]["persistentVolumeClaimRetentionPolicy"]
    return policy
