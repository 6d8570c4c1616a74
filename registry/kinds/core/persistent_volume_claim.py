"""PersistentVolumeClaim."""

from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...helpers.resource_names import is_native
from ...helpers.storage_classes import storage_class_of
from ...meta import names
from ...meta.field import Errors, Path, not_supported
from ...meta.objects import Object, dig
from ...meta.rules import formatted, one_of
from ...rest.printers import AGE, NAME, Column, age, wide
from ...rest.strategy import StatusStrategy, Strategy, drop, set_defaults
from ..podspec import claim_spec
from ..podspec.defaults import round_amounts
from .claim_changes import validate_claim_changes
from .claim_store import ClaimStore

_SPEC, _STATUS = Path("spec"), Path("status")
_CLASSIC_SOURCES = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
_RESIZE_STATES = (
    *("ControllerResizeInProgress", "ControllerResizeInfeasible"),
    *("NodeResizeInProgress", "NodeResizeInfeasible", "NodeResizePending"),
)


class ClaimStrategy(Strategy):
    gated_fields = {"VolumeAttributesClass": ("spec.volumeAttributesClassName",)}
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
        super().prepare_for_create(obj)
        _settle_data_sources(obj["spec"], had_source=False)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        super().prepare_for_update(obj, old)
        _settle_data_sources(obj["spec"], had_source="dataSourceRef" in old["spec"])

    def validate(self, obj: Object) -> Errors:
        return claim_spec.validate_claim_spec(obj["spec"], _SPEC)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        # The name of a source's group is not checked again once the claim has one.
        had_group = any(dig(old, "spec", name, "apiGroup") is not None for name in ("dataSource", "dataSourceRef"))
        faults = (*self.validate_again(obj), *super().validate_update(obj, old))
        yield from (fault for fault in faults if not (had_group and str(fault.path).endswith(".apiGroup")))
        yield from validate_claim_changes(obj, old, self.features)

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
            storage_class_of(obj),
            spec.get(claim_spec.ATTRIBUTES, "<unset>"),
            age(obj, now),
            spec["volumeMode"],
        ]


class ClaimStatusStrategy(StatusStrategy):
    gated_fields = {"VolumeAttributesClass": ("status.currentVolumeAttributesClassName|modifyVolumeStatus",)}

    def validate_status(self, obj: Object, old: Object) -> Errors:
        status = obj["status"]
        for name, amount in status.get("capacity", {}).items():
            yield from claim_spec.validate_size(amount, (_STATUS / "capacity")[name])
        path = _STATUS / ("allocatedResourceStatuses" if self.features.since("1.34") else "allocatedResourceStatus")
        for name, state in status.get("allocatedResourceStatuses", {}).items():
            yield from _validate_resource_name(name, path)
            if state not in _RESIZE_STATES:
                yield not_supported(path, name, _RESIZE_STATES)
        path = _STATUS / "allocatedResources"
        for name, amount in status.get("allocatedResources", {}).items():
            yield from list(_validate_resource_name(name, path)) or claim_spec.validate_size(amount, path[name])


def _validate_resource_name(name: str, path: Path) -> Errors:
    if faults := formatted(name, path, names.qualified_name):
        yield from faults
    elif is_native(name):
        yield from one_of(name, path, ["storage"])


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


ENDPOINTS = {"": ClaimStrategy, "status": ClaimStatusStrategy}
STORE = ClaimStore
