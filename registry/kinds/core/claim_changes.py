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
from ...versions.features import Features
from ..podspec.claim_spec import ATTRIBUTES, ATTRIBUTES_ARE_OFF

_SPEC = Path("spec")


def validate_claim_changes(claim: Object, old: Object, features: Features) -> Errors:
    spec, before = claim["spec"], old["spec"]
    chosen, older = spec.get("storageClassName"), annotations_of(old).get(CLASS_ANNOTATION)
    # A claim without a class may be given one, and the annotation may then go.
    gains_class = chosen is not None and "storageClassName" not in before and older in (None, chosen)
    annotation = annotations_of(claim).get(CLASS_ANNOTATION)
    if not (gains_class and annotation is None):
        yield from immutable(annotation or "", older or "", METADATA / "annotations" / CLASS_ANNOTATION)
    fixed = _without_allowed_changes(spec, old, gains_class)
    if not features.since("1.34") and ATTRIBUTES not in spec:
        drop(fixed, ATTRIBUTES)
    if not same(_by_amount(fixed), _by_amount(before)):
        why = f"spec is immutable after creation except resources.requests and {ATTRIBUTES} for bound claims"
        shown = (go_struct("core.v1.PersistentVolumeClaimSpec", side) for side in (before, fixed))
        yield forbidden(_SPEC, f"{why}\n{difference(*shown)}")
    size = _storage(spec["resources"].get("requests"))
    if size < _storage(before["resources"]["requests"]) and size <= _storage(old["status"].get("capacity")):
        yield forbidden(_SPEC / "resources" / "requests" / "storage", "field can not be less than status.capacity")
    yield from immutable(spec["volumeMode"], before["volumeMode"], Path("volumeMode"))
    if spec.get(ATTRIBUTES) != before.get(ATTRIBUTES):
        yield from _validate_attributes_change(spec.get(ATTRIBUTES), old, features)


def _validate_attributes_change(name: str | None, old: Object, features: Features) -> Errors:
    path = _SPEC / ATTRIBUTES
    if not features.on("VolumeAttributesClass"):
        yield forbidden(path, ATTRIBUTES_ARE_OFF)
    if name:
        return
    if not features.since("1.34") and ATTRIBUTES in old["spec"]:
        yield forbidden(
            path, f"update from non-nil value to {'nil' if name is None else 'an empty string'} is forbidden"
        )
    elif features.since("1.34") and "currentVolumeAttributesClassName" in old["status"]:
        value = "nil" if name is None else "empty string"
        yield forbidden(path, f"update to {value} is forbidden when status.currentVolumeAttributesClassName is not nil")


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
