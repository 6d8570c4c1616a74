"""PersistentVolumeClaim."""

from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...meta import names
from ...meta.field import Errors, Path, forbidden, not_supported
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of, dig, same
from ...meta.quantity import Quantity
from ...meta.rules import formatted, immutable, one_of
from ...table import AGE, NAME, Column, age, wide
from ..base import StatusStrategy, Strategy, drop, set_defaults
from ..podspec.defaults import round_amounts
from ..podspec.resource_names import is_native
from ..podspec.usage import parse_amounts
from . import claim_spec
from .claim_spec import CLASS_ANNOTATION

_SPEC, _STATUS = Path("spec"), Path("status")
_ATTRIBUTES = "volumeAttributesClassName"
_CLASSIC_SOURCES = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
_RESIZE_STATES = (
    *("ControllerResizeInProgress", "ControllerResizeInfeasible"),
    *("NodeResizeInProgress", "NodeResizeInfeasible", "NodeResizePending"),
)


class ClaimStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    returns_deleted_object = True
    columns = (
        NAME,
        *map(Column, ("Status", "Volume", "Capacity", "Access Modes", "StorageClass", "VolumeAttributesClass")),
        AGE,
        wide("VolumeMode"),
    )

    def default(self, obj: Object) -> None:
        claim_spec.default_claim_spec(obj["spec"])
        set_defaults(obj["status"], phase="Pending")
        round_amounts(obj["status"].get("capacity"))
        round_amounts(obj["status"].get("allocatedResources"))

    def prepare_for_create(self, obj: Object) -> None:
        _settle_data_sources(obj["spec"], had_source=False)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        _settle_data_sources(obj["spec"], had_source="dataSourceRef" in old["spec"])

    def validate(self, obj: Object) -> Errors:
        return claim_spec.validate_claim_spec(obj["spec"], _SPEC)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from super().validate_update(obj, old)
        yield from _validate_changes(obj, old)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        yield from claim_spec.class_annotation_warnings(obj)
        yield from claim_spec.claim_spec_warnings(obj["spec"], _SPEC)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        volume = spec.get("volumeName", "")
        return [
            obj["metadata"]["name"],
            claim_spec.show_phase(obj),
            volume,
            volume and (dig(status, "capacity", "storage") or "0"),
            volume and claim_spec.show_access_modes(status.get("accessModes")),
            claim_spec.storage_class_of(obj),
            spec.get(_ATTRIBUTES, "<unset>"),
            age(obj, now),
            spec["volumeMode"],
        ]


class ClaimStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        status = obj["status"]
        for name, amount in status.get("capacity", {}).items():
            yield from claim_spec.validate_size(amount, (_STATUS / "capacity")[name])
        path = _STATUS / "allocatedResourceStatuses"
        for name, state in status.get("allocatedResourceStatuses", {}).items():
            yield from _validate_resource_name(name, path)
            if state not in _RESIZE_STATES:
                yield not_supported(path, name, _RESIZE_STATES)
        path = _STATUS / "allocatedResources"
        for name, amount in status.get("allocatedResources", {}).items():
            yield from list(_validate_resource_name(name, path)) or claim_spec.validate_size(amount, path[name])


def _validate_resource_name(name: str, path: Path) -> Errors:
    yield from formatted(name, path, names.qualified_name) or (one_of(name, path, ["storage"]) * is_native(name))


def _settle_data_sources(spec: Object, *, had_source: bool) -> None:
    """The two fields mirror each other. Alone, the older one is ignored unless it names a claim or a snapshot."""
    if dig(spec, "dataSourceRef", "namespace") and not had_source:
        drop(spec, "dataSourceRef")  # sources in other namespaces are behind a feature gate
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if source and not reference:
        if had_source or (source["apiGroup"] or "", source["kind"]) in _CLASSIC_SOURCES:
            spec["dataSourceRef"] = dict(source)
        else:
            drop(spec, "dataSource")
    elif reference and not source and not reference.get("namespace"):
        spec["dataSource"] = {name: reference[name] for name in ("apiGroup", "kind", "name")}


def _validate_changes(claim: Object, old: Object) -> Errors:
    spec, before = claim["spec"], old["spec"]
    chosen, older = spec.get("storageClassName"), annotations_of(old).get(CLASS_ANNOTATION)
    # A claim without a class may be given one, and the annotation may then go.
    gains_class = chosen is not None and "storageClassName" not in before and older in (None, chosen)
    annotation = annotations_of(claim).get(CLASS_ANNOTATION)
    if not (gains_class and annotation is None):
        yield from immutable(annotation or "", older or "", METADATA / "annotations" / CLASS_ANNOTATION)
    free = ["storageClassName"] * gains_class + ["volumeName"] * ("volumeName" not in before)
    is_bound = old["status"]["phase"] == "Bound"
    if not same(_fixed_part(spec, free, is_bound), _fixed_part(before, free, is_bound)):
        why = f"spec is immutable after creation except resources.requests and {_ATTRIBUTES} for bound claims"
        yield forbidden(_SPEC, why)
    size = _storage(spec["resources"].get("requests"))
    if size < _storage(before["resources"]["requests"]) and size <= _storage(old["status"].get("capacity")):
        yield forbidden(_SPEC / "resources" / "requests" / "storage", "field can not be less than status.capacity")
    yield from immutable(spec["volumeMode"], before["volumeMode"], Path("volumeMode"))
    attributes, in_use = spec.get(_ATTRIBUTES), "currentVolumeAttributesClassName" in old["status"]
    if in_use and not attributes and attributes != before.get(_ATTRIBUTES):
        value = "nil" if attributes is None else "empty string"
        why = f"update to {value} is forbidden when status.currentVolumeAttributesClassName is not nil"
        yield forbidden(_SPEC / _ATTRIBUTES, why)


def _fixed_part(spec: Object, free: list[str], is_bound: bool) -> Object:
    resources = {side: parse_amounts(amounts) for side, amounts in spec["resources"].items()}
    fixed = {name: value for name, value in spec.items() if name not in free} | {"resources": resources}
    if is_bound:
        drop(fixed, _ATTRIBUTES)
        drop(resources.get("requests", {}), "storage")
    return fixed


def _storage(amounts: dict[str, str] | None) -> Quantity:
    return Quantity.parse((amounts or {}).get("storage", "0"))


ENDPOINTS = {"": ClaimStrategy, "status": ClaimStatusStrategy}
