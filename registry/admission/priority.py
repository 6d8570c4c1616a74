"""A pod's priority comes from its class, and only one class is the default."""

from collections.abc import Collection

from ..meta.objects import Object
from .plugin import CREATE, UPDATE, Attributes, Plugin

_CLASSES = "priorityclasses.scheduling.k8s.io"
_NO_CLASS = {"value": 0, "preemptionPolicy": "PreemptLowerPriority"}
# A field of the pod, the field of the class that decides it, and what messages call it.
_DECIDED = (
    ("priority", "value", "integer value of priority"),
    ("preemptionPolicy", "preemptionPolicy", "string value of PreemptionPolicy"),
)


class Priority(Plugin):
    concerns = {"pods": (CREATE, UPDATE), _CLASSES: (CREATE, UPDATE)}

    async def mutate(self, attributes: Attributes) -> None:
        if attributes.resource != "pods":
            return
        spec = attributes.new["spec"]
        if attributes.old:
            before = attributes.old["spec"]
            spec |= {field: before[field] for field, _, _ in _DECIDED if field in before and spec.get(field) is None}
            return
        chosen = self._choose_class(attributes, spec)
        for field, source, title in _DECIDED:
            if spec.get(field) not in (None, chosen[source]):
                raise attributes.forbid(
                    f"the {title} ({spec[field]}) must not be provided in pod spec; "
                    f"priority admission controller computed {chosen[source]} from the given PriorityClass name"
                )
            spec[field] = chosen[source]

    def _choose_class(self, attributes: Attributes, spec: Object) -> Object:
        classes = self.informer(_CLASSES)
        if name := spec.get("priorityClassName"):
            if found := classes.get("", name):
                return _NO_CLASS | found
            raise attributes.forbid(f"no PriorityClass with name {name} was found")
        if default := classes.derived(_default_class):
            spec["priorityClassName"] = default["metadata"]["name"]
        return _NO_CLASS | (default or {})

    async def validate(self, attributes: Attributes) -> None:
        if attributes.resource == _CLASSES and attributes.new.get("globalDefault"):
            default = self.informer(_CLASSES).derived(_default_class)
            if default and (not attributes.old or default["metadata"]["name"] != attributes.name):
                name = default["metadata"]["name"]
                raise attributes.forbid(
                    f"PriorityClass {name} is already marked as default. Only one default can exist"
                )


def _default_class(classes: Collection[Object]) -> Object | None:
    """Two creates can race and leave two; the lower one then counts."""
    return min((found for found in classes if found.get("globalDefault")), key=lambda c: c["value"], default=None)
