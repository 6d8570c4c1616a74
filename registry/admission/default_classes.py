"""Claims and Ingresses that name no class get the one that is marked as the default."""

from collections.abc import Collection

from ..meta.objects import Object, annotations_of
from ..strategies.core.claim_spec import CLASS_ANNOTATION, DEFAULT_CLASS_MARKS
from .plugin import CREATE, Attributes, Plugin

STORAGE_CLASSES = "storageclasses.storage.k8s.io"


class _DefaultClass(Plugin):
    classes: str
    field: str
    older_annotation: str  # names a class too
    marks: tuple[str, ...]

    async def mutate(self, attributes: Attributes) -> None:
        obj = attributes.new
        has_class = obj["spec"].get(self.field) is not None or self.older_annotation in annotations_of(obj)
        if not has_class and (name := self.default_name()):
            obj["spec"][self.field] = name

    def default_name(self) -> str | None:
        return self.registry.mirror(self.classes).derived(self._newest_marked)

    def _newest_marked(self, classes: Collection[Object]) -> str | None:
        marked = (found["metadata"] for found in classes if "true" in map(annotations_of(found).get, self.marks))
        by_name = sorted(marked, key=lambda meta: meta["name"])
        return max(by_name, key=lambda meta: meta["creationTimestamp"])["name"] if by_name else None


class DefaultStorageClass(_DefaultClass):
    concerns = {"persistentvolumeclaims": (CREATE,)}
    classes = STORAGE_CLASSES
    field = "storageClassName"
    older_annotation = CLASS_ANNOTATION
    marks = DEFAULT_CLASS_MARKS


class DefaultIngressClass(_DefaultClass):
    concerns = {"ingresses.networking.k8s.io": (CREATE,)}
    classes = "ingressclasses.networking.k8s.io"
    field = "ingressClassName"
    older_annotation = "kubernetes.io/ingress.class"
    marks = ("ingressclass.kubernetes.io/is-default-class",)
