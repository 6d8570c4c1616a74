"""What controllers must know of an import. It is kept in a ConfigMap, so that snapshots and data files have it too."""

from ..registry.meta.objects import Object
from ..registry.rest.informer import InformerFactory

NAMESPACE, NAME = "kube-system", "kubesim-import"


def owner_key(uid: str) -> str:
    return f"owner.{uid}"


def container_key(pod: Object, name: str) -> str:
    return f"container.{pod['metadata']['uid']}.{name}"


def was_left_out(informer: InformerFactory, uid: str) -> bool:
    """Whether this owner exists in the cluster that was dumped, though not in the dump."""
    return owner_key(uid) in _entries(informer)


def dumped_outcome(informer: InformerFactory, pod: Object, container: Object) -> str | None:
    """What the container was doing when it was dumped. It goes on with that until it is given another image."""
    outcome, _, image = _entries(informer).get(container_key(pod, container["name"]), "").partition(" ")
    return outcome if outcome and image == container["image"] else None


def _entries(informer: InformerFactory) -> dict[str, str]:
    entries: dict[str, str] = (informer("configmaps").get(NAMESPACE, NAME) or {}).get("data", {})
    return entries
