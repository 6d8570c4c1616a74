"""The pods of a StatefulSet, each known by its ordinal."""

from ....registry.meta.objects import Object, dig, labels_of
from ..history import REVISION_LABEL
from ..pod_owner import add_to, pod_from
from .claims import new_claims

_NAME_LABEL = "statefulset.kubernetes.io/pod-name"


def ordinals(owner: Object) -> range:
    start = owner["spec"].get("ordinals", {}).get("start", 0)
    return range(start, start + owner["spec"]["replicas"])


def ordinal_in(name: str, prefix: str) -> int | None:
    """None if the name is not the prefix with an ordinal."""
    parent, _, digits = name.rpartition("-")
    return int(digits) if parent == prefix and digits.isdigit() and digits == str(int(digits)) else None


def pod_name(owner: Object, ordinal: int) -> str:
    return f"{owner['metadata']['name']}-{ordinal}"


def new_pod(owner: Object, ordinal: int, template: Object, revision: str) -> Object:
    pod, name = pod_from(owner, template), pod_name(owner, ordinal)
    pod["metadata"]["name"] = name
    add_to(pod["metadata"], "labels", _identity(owner, ordinal) | {REVISION_LABEL: revision})
    volumes = _volumes(owner, ordinal, pod)
    pod["spec"] |= {"hostname": name, "subdomain": owner["spec"].get("serviceName"), "volumes": volumes}
    return pod


def restored(owner: Object, ordinal: int, pod: Object) -> Object:
    """With the labels and claims that its ordinal gives it. The pod itself, if it has them."""
    if labels_of(pod).get(_NAME_LABEL) != pod["metadata"]["name"]:
        pod = pod | {"metadata": pod["metadata"] | {"labels": labels_of(pod) | _identity(owner, ordinal)}}
    volumes = _volumes(owner, ordinal, pod)
    if _claims_in(volumes) != _claims_in(pod["spec"].get("volumes", [])):
        pod = pod | {"spec": pod["spec"] | {"volumes": volumes}}
    return pod


def _identity(owner: Object, ordinal: int) -> dict[str, str]:
    return {_NAME_LABEL: pod_name(owner, ordinal), "apps.kubernetes.io/pod-index": str(ordinal)}


def _volumes(owner: Object, ordinal: int, pod: Object) -> list[Object]:
    claimed = {
        volume: {"name": volume, "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}}
        for volume, claim in new_claims(owner, ordinal).items()
    }
    return [*claimed.values(), *(volume for volume in pod["spec"].get("volumes", ()) if volume["name"] not in claimed)]


def _claims_in(volumes: list[Object]) -> dict[str, str | None]:
    return {volume["name"]: dig(volume, "persistentVolumeClaim", "claimName") for volume in volumes}
