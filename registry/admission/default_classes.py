"""Claims and Ingresses that name no class get the one that is marked as the default."""

from collections.abc import Collection

from ..helpers.storage_classes import CLASS_ANNOTATION, DEFAULT_CLASS_MARKS, STORAGE_CLASSES, newest_marked
from ..meta.objects import Object, annotations_of
from .plugin import CREATE, Attributes, Plugin


class _DefaultClass(Plugin):
    classes: str
    field: str
    older_annotation: str  # names a class too
    marks: tuple[str, ...]

    async def mutate(self, attributes: Attributes) -> None:
        obj = attributes.new
        has_class = obj["spec"].get(self.field) is not None or self.older_annotation in annotations_of(obj)
        if not has_class and (name := self.informer(self.classes).derived(self._newest_marked)):
            obj["spec"][self.field] = name

    def _newest_marked(self, classes: Collection[Object]) -> str | None:
        return newest_marked(classes, self.marks)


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
