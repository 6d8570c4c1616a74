"""Admin access to devices, which only the claims of a labelled namespace may have."""

from ...gocompat.text import quote
from ...meta.field import Errors, Path, forbidden, internal
from ...meta.objects import Object, labels_of
from ...rest.informer import InformerFactory

ADMIN_LABEL = "resource.kubernetes.io/admin-access"


def validate_admin_access(informer: InformerFactory, claim: Object, uses: list[Object], path: Path) -> Errors:
    """The first of `uses` that has `adminAccess` is blamed."""
    index = next((index for index, use in enumerate(uses) if use.get("adminAccess")), None)
    if index is None:
        return
    name, path = claim["metadata"]["namespace"], path[index] / "adminAccess"
    namespace = informer("namespaces").get("", name)
    if namespace is None:
        yield internal(path, f"could not retrieve namespace to verify admin access: namespaces {quote(name)} not found")
    elif labels_of(namespace).get(ADMIN_LABEL) != "true":
        why = f"admin access to devices requires the `{ADMIN_LABEL}: true` label on the containing namespace"
        yield forbidden(path, why)
