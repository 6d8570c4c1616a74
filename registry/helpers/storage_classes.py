"""Which class a claim, a volume or an Ingress has, and which one is the default."""

from collections.abc import Collection, Iterator

from ..meta.objects import Object, annotations_of, dig

STORAGE_CLASSES = "storageclasses.storage.k8s.io"
CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
DEFAULT_CLASS_MARKS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)


def storage_class_of(obj: Object) -> str:
    """Of a claim or a volume. The annotation is older than the field, and wins."""
    return annotations_of(obj).get(CLASS_ANNOTATION, obj["spec"].get("storageClassName") or "")


def attributes_classes(user: Object) -> Iterator[str]:
    """The VolumeAttributesClasses that a claim or a volume names."""
    names = (
        user["spec"].get("volumeAttributesClassName"),
        dig(user, "status", "currentVolumeAttributesClassName"),
        dig(user, "status", "modifyVolumeStatus", "targetVolumeAttributesClassName"),
    )
    return filter(None, names)


def newest_marked(classes: Collection[Object], marks: Collection[str]) -> str | None:
    marked = (found["metadata"] for found in classes if "true" in map(annotations_of(found).get, marks))
    by_name = sorted(marked, key=lambda meta: meta["name"])
    return max(by_name, key=lambda meta: meta["creationTimestamp"])["name"] if by_name else None


def default_storage_class(classes: Collection[Object]) -> str | None:
    return newest_marked(classes, DEFAULT_CLASS_MARKS)
