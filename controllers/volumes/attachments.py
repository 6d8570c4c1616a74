"""Which volumes a CSI driver must attach, and how a node's status says that it has."""

from ...registry.meta.objects import Object, annotations_of, dig
from ...registry.rest.informer import InformerFactory
from ..pods import used_volumes
from .inline import inline_volumes
from .matching import CLAIMS, VOLUMES, claim_name
from .migration import Handle, handle_of
from .provisioner import NAME

_DRIVERS = "csidrivers.storage.k8s.io"


def is_managed(node: Object | None) -> bool:
    """Whether it leaves attaching to the controller manager."""
    return node is not None and "volumes.kubernetes.io/controller-managed-attach-detach" in annotations_of(node)


def needs_attaching(informer: InformerFactory, driver: str) -> bool:
    return driver != NAME and dig(informer(_DRIVERS).get("", driver), "spec", "attachRequired") is not False


def name_on_node(handle: Handle) -> str:
    """In `volumesAttached` and `volumesInUse`."""
    return f"kubernetes.io/csi/{handle.driver}^{handle.name}"


def is_listed(handle: Handle, node: Object) -> bool:
    return any(entry["name"] == name_on_node(handle) for entry in node["status"].get("volumesAttached", ()))


def lacks_attachment(informer: InformerFactory, pod: Object, node: Object) -> bool:
    return is_managed(node) and not all(is_listed(handle, node) for handle in attachable(informer, pod))


def attachable(informer: InformerFactory, pod: Object) -> list[Handle]:
    """Of the volumes that the pod mounts."""
    used = used_volumes(pod)
    names = filter(None, (claim_name(pod, volume) for volume in used))
    claims = filter(None, (informer(CLAIMS).get(pod["metadata"]["namespace"], name) for name in names))
    volumes = filter(None, (informer(VOLUMES).get("", claim["spec"].get("volumeName", "")) for claim in claims))
    handles = filter(None, map(handle_of, (*volumes, *inline_volumes(used))))
    return [handle for handle in handles if needs_attaching(informer, handle.driver)]
