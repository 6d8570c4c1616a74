"""The resources that a container can ask for, and that are met by devices of a DeviceClass."""

from collections.abc import Collection

from ..meta.objects import Object, annotations_of

DEVICE_CLASSES = "deviceclasses.resource.k8s.io"
RESOURCE_CLAIMS = "resourceclaims.resource.k8s.io"
IMPLICIT = "deviceclass.resource.kubernetes.io/"  # with the name of a class, a resource that every class has
EXTENDED_CLAIM = "resource.kubernetes.io/extended-resource-claim"  # marks the claim that the scheduler makes for them


def classes_by_resource(classes: Collection[Object]) -> dict[str, str]:
    """Of classes with the same `extendedResourceName` the newest has it, and of those the first by name."""
    ranked = sorted(classes, key=_name, reverse=True)
    ranked.sort(key=lambda found: found["metadata"]["creationTimestamp"])
    explicit = {name: _name(found) for found in ranked if (name := found["spec"].get("extendedResourceName"))}
    return explicit | {IMPLICIT + _name(found): _name(found) for found in classes}


def is_extended_claim(claim: Object) -> bool:
    return annotations_of(claim).get(EXTENDED_CLAIM) == "true"


def _name(obj: Object) -> str:
    name: str = obj["metadata"]["name"]
    return name
