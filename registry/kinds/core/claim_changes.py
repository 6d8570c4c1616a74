"""What an update may change in a PersistentVolumeClaim."""

from ...helpers.pod_resources import parse_amounts
from ...helpers.storage_classes import CLASS_ANNOTATION
from ...meta.field import Errors, Path, forbidden
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of, clone, same
from ...meta.quantity import Quantity
from ...meta.rules import immutable
from ...rest.strategy import drop
from ...schema.go_structs import difference, go_struct
from ..podspec.claim_spec import ATTRIBUTES

_SPEC = Path("spec")


def validate_claim_changes(claim: Object, old: Object) -> Errors:
    spec, before = claim["spec"], old["spec"]
    chosen, older = spec.get("storageClassName"), annotations_of(old).get(CLASS_ANNOTATION)
    # A claim without a class may be given one, and the annotation may then go.
    gains_class = chosen is not None and "storageClassName" not in before and older in (None, chosen)
    annotation = annotations_of(claim).get(CLASS_ANNOTATION)
    if not (gains_class and annotation is None):
        yield from immutable(annotation or "", older or "", METADATA / "annotations" / CLASS_ANNOTATION)
    fixed = _without_allowed_changes(spec, old, gains_class)
    if not same(_by_amount(fixed), _by_amount(before)):
        why = f"spec is immutable after creation except resources.requests and {ATTRIBUTES} for bound claims"
        shown = (go_struct("core.v1.PersistentVolumeClaimSpec", side) for side in (before, fixed))
        yield forbidden(_SPEC, f"{why}\n{difference(*shown)}")
    size = _storage(spec["resources"].get("requests"))
    if size < _storage(before["resources"]["requests"]) and size <= _storage(old["status"].get("capacity")):
        yield forbidden(_SPEC / "resources" / "requests" / "storage", "field can not be less than status.capacity")
    yield from immutable(spec["volumeMode"], before["volumeMode"], Path("volumeMode"))
    attributes, in_use = spec.get(ATTRIBUTES), "currentVolumeAttributesClassName" in old["status"]
    if in_use and not attributes and attributes != before.get(ATTRIBUTES):
        value = "nil" if attributes is None else "empty string"
        why = f"update to {value} is forbidden when status.currentVolumeAttributesClassName is not nil"
        yield forbidden(_SPEC / ATTRIBUTES, why)


def _without_allowed_changes(spec: Object, old: Object, gains_class: bool) -> Object:
    fixed, before = clone(spec), old["spec"]
    if gains_class:
        drop(fixed, "storageClassName")
    if "volumeName" not in before:
        drop(fixed, "volumeName")
    if old["status"]["phase"] == "Bound":
        fixed[ATTRIBUTES] = before.get(ATTRIBUTES)
        if requests := fixed["resources"].get("requests"):
            requests["storage"] = before["resources"]["requests"]["storage"]
    return fixed


def _by_amount(spec: Object) -> Object:
    return spec | {"resources": {side: parse_amounts(amounts) for side, amounts in spec["resources"].items()}}


def _storage(amounts: dict[str, str] | None) -> Quantity:
    return Quantity.parse((amounts or {}).get("storage", "0"))
