"""Admin access to devices, which only the claims of a labelled namespace may have."""

from ...gocompat.text import quote
from ...meta.field import Errors, Path, forbidden, internal
from ...meta.objects import Object, labels_of
from ...rest.informer import InformerFactory
from ...versions.features import Features

ADMIN_LABEL = "resource.kubernetes.io/admin-access"


def validate_admin_access(
    informer: InformerFactory, features: Features, claim: Object, uses: list[Object], path: Path
) -> Errors:
    """The first of `uses` that has `adminAccess` is blamed."""
    index = next((index for index, use in enumerate(uses) if use.get("adminAccess")), None)
    if index is None:
        return
    name, path = claim["metadata"]["namespace"], path[index] / "adminAccess"
    namespace = informer("namespaces").get("", name)
    label = ADMIN_LABEL if features.since("1.34") else "resource.k8s.io/admin-access"
    if namespace is None:
        yield internal(path, f"could not retrieve namespace to verify admin access: namespaces {quote(name)} not found")
    elif labels_of(namespace).get(label) != "true":
        why = f"admin access to devices requires the `{label}: true` label on the containing namespace"
        yield forbidden(path, why)
