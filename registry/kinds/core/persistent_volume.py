"""PersistentVolume."""

from collections.abc import Iterator
from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...helpers.storage_classes import storage_class_of
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.metadata import METADATA
from ...meta.objects import Object, annotations_of, clone, dig, same
from ...meta.rules import IMMUTABLE, chosen, immutable
from ...rest.printers import AGE, NAME, Column, age, wide
from ...rest.strategy import StatusStrategy, Strategy, drop, set_defaults
from ...schema.go_structs import difference, go_struct
from ..podspec import claim_spec
from ..podspec.claim_spec import ATTRIBUTES
from ..podspec.node_selector import node_selector_warnings
from ..podspec.volume_warnings import retired_source_warnings
from .volume_sources import SOURCES, as_go
from .volume_spec import POLICY, default_volume_spec, validate_volume_spec

_SPEC = Path("spec")
_CHANGED_AT = "lastPhaseTransitionTime"
_MOUNT_OPTIONS = "volume.beta.kubernetes.io/mount-options"
_WITHOUT_MOUNT_OPTIONS = {
    *("hostPath", "flocker", "fc", "flexVolume", "portworxVolume", "scaleIO", "local", "storageos", "csi")
}
_STABLE_LABELS = {
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
}


class VolumeStrategy(Strategy):
    gated_fields = {"VolumeAttributesClass": ("spec.volumeAttributesClassName",)}
    reset_fields = FieldSet.of("status")
    returns_deleted_object = True
    columns = (
        *(NAME, *map(Column, ("Capacity", "Access Modes", "Reclaim Policy", "Status", "Claim", "StorageClass"))),
        *(Column("VolumeAttributesClass"), Column("Reason"), AGE, wide("VolumeMode")),
    )

    def default(self, obj: Object) -> None:
        set_defaults(obj["spec"], persistentVolumeReclaimPolicy="Retain", volumeMode="Filesystem")
        default_volume_spec(obj["spec"])
        set_defaults(obj["status"], phase="Pending")

    def prepare_for_create(self, obj: Object) -> None:
        super().prepare_for_create(obj)
        obj["status"] = {"phase": "Pending", _CHANGED_AT: self.clock.timestamp()}

    def validate_create(self, obj: Object) -> Errors:
        yield from super().validate_create(obj)
        if _MOUNT_OPTIONS in annotations_of(obj) and _WITHOUT_MOUNT_OPTIONS.issuperset(chosen(obj["spec"], SOURCES)):
            why = "may not specify mount options for this volume type"
            yield forbidden(METADATA / "annotations" / _MOUNT_OPTIONS, why)

    def validate(self, obj: Object) -> Errors:
        return validate_volume_spec(obj["spec"], _SPEC, obj["metadata"].get("name", ""))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_create(obj)
        yield from super().validate_create(obj)
        yield from _validate_changes(obj["spec"], old["spec"])
        if not self.features.on("VolumeAttributesClass") and obj["spec"].get(ATTRIBUTES) != old["spec"].get(ATTRIBUTES):
            yield forbidden(_SPEC / ATTRIBUTES, claim_spec.ATTRIBUTES_ARE_OFF)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        spec = obj["spec"]
        yield from claim_spec.class_annotation_warnings(obj)
        if _MOUNT_OPTIONS in annotations_of(obj):
            advice = 'deprecated since v1.31; use "mountOptions" attribute instead'
            yield f"metadata.annotations[{_MOUNT_OPTIONS}]: {advice}"
        if spec[POLICY] == "Recycle":
            advice = "Instead, the recommended approach is to use dynamic provisioning."
            yield f"spec.{POLICY}: The Recycle reclaim policy is deprecated. {advice}"
        if terms := dig(spec, "nodeAffinity", "required"):
            yield from node_selector_warnings(terms, _SPEC / "nodeAffinity" / "required")
        yield from retired_source_warnings(spec.keys() - {"flocker", "quobyte"}, _SPEC)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, claim = obj["spec"], obj["spec"].get("claimRef")
        return [
            obj["metadata"]["name"],
            spec["capacity"]["storage"],
            claim_spec.show_access_modes(spec["accessModes"]),
            spec[POLICY],
            claim_spec.show_phase(obj),
            "" if claim is None else f"{claim.get('namespace', '')}/{claim.get('name', '')}",
            storage_class_of(obj),
            spec.get(ATTRIBUTES, "<unset>"),
            obj["status"].get("reason", ""),
            age(obj, now),
            spec["volumeMode"],
        ]


class VolumeStatusStrategy(StatusStrategy):
    def prepare_for_update(self, obj: Object, old: Object) -> None:
        """The server keeps the time of the last change of phase, unless the writer sets another."""
        status, before = obj["status"], old["status"]
        if status.get(_CHANGED_AT) in (None, before.get(_CHANGED_AT)):
            is_new = status["phase"] != before["phase"]
            status[_CHANGED_AT] = self.clock.timestamp() if is_new else before.get(_CHANGED_AT)


def _validate_changes(spec: Object, old: Object) -> Errors:
    source, before = (clone({name: side[name] for name in chosen(side, SOURCES)}) for side in (spec, old))
    if dig(before, "csi", "controllerExpandSecretRef") is None:
        drop(source.get("csi", {}), "controllerExpandSecretRef")
    if not same(source, before):
        path = _SPEC / "persistentvolumesource"
        yield forbidden(path, f"{path} is immutable after creation\n{difference(as_go(before), as_go(source))}")
    yield from immutable(spec["volumeMode"], old["volumeMode"], Path("volumeMode"))
    affinity = spec.get("nodeAffinity")
    if "nodeAffinity" in old and not same(_with_earlier_labels(affinity, old["nodeAffinity"]), old["nodeAffinity"]):
        shown = None if affinity is None else go_struct("core.v1.VolumeNodeAffinity", affinity)
        yield invalid(Path("nodeAffinity"), shown, f"{IMMUTABLE}, except for updating from beta label to GA")
    if ATTRIBUTES in old and ATTRIBUTES not in spec:
        yield forbidden(_SPEC / ATTRIBUTES, "update from non-nil value to nil is forbidden")


def _with_earlier_labels(affinity: Object | None, old: Object) -> Object | None:
    """A copy in which each key that moved from a beta label to its stable one has moved back."""
    affinity = clone(affinity)
    for requirement, earlier in zip(_label_requirements(affinity), _label_requirements(old), strict=False):
        if requirement["key"] == _STABLE_LABELS.get(earlier["key"]):
            requirement["key"] = earlier["key"]
    return affinity


def _label_requirements(affinity: Object | None) -> Iterator[Object]:
    for term in dig(affinity, "required", "nodeSelectorTerms") or ():
        yield from term.get("matchExpressions", ())


ENDPOINTS = {"": VolumeStrategy, "status": VolumeStatusStrategy}
