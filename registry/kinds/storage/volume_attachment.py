"""VolumeAttachment."""

from typing import Any

from ...fieldmanager.fieldset import FieldSet
from ...gocompat.text import byte_length
from ...meta import names, rules
from ...meta.field import Errors, Path, forbidden, required, too_long
from ...meta.objects import Object, dig
from ...rest.printers import AGE, NAME, Column, age
from ...rest.strategy import Strategy, keep_metadata
from ...schema.go_structs import immutable_struct
from ..core.volume_spec import default_volume_spec, validate_inline_volume_spec
from ..podspec.storage_sources import validate_csi_driver_name
from .classes import MAX_MAP_BYTES, validate_map_size

_SPEC, _STATUS = Path("spec"), Path("status")
_SOURCE = _SPEC / "source"
_INLINE, _NAMED = "inlineVolumeSpec", "persistentVolumeName"
_ERRORS = ("attachError", "detachError")
_MAX_MESSAGE_BYTES = 1024


class AttachmentStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    allow_unconditional_update = False
    returns_deleted_object = True
    columns = (
        NAME,
        Column("Attacher", format="name"),
        Column("PV"),
        Column("Node"),
        Column("Attached", "boolean"),
        AGE,
    )

    def default(self, obj: Object) -> None:
        if inline := obj["spec"]["source"].get(_INLINE):
            default_volume_spec(inline)

    def validate_create(self, obj: Object) -> Errors:
        yield from super().validate_create(obj)
        if not self.features.since("1.36"):  # only a create checks the formats of these names
            yield from validate_csi_driver_name(obj["spec"]["attacher"], _SPEC / "attacher")
            yield from _validate_volume_name(obj["spec"]["source"])

    def validate(self, obj: Object) -> Errors:
        spec, status, checks_names = obj["spec"], obj["status"], self.features.since("1.36")
        yield from (validate_csi_driver_name if checks_names else rules.present)(spec["attacher"], _SPEC / "attacher")
        yield from _validate_source(spec["source"])
        yield from rules.formatted(spec["nodeName"], _SPEC / "nodeName", names.dns_subdomain)
        yield from validate_map_size(status.get("attachmentMetadata", {}), _STATUS / "attachmentMetadata")
        for name in _ERRORS:
            if byte_length(dig(status, name, "message") or "") > _MAX_MESSAGE_BYTES:
                yield too_long(_STATUS / name / "message", MAX_MAP_BYTES)  # the real server names the wrong limit
            if (code := dig(status, name, "errorCode") or 0) < 0:
                yield from rules.in_range(code, _STATUS / name / "errorCode", 0, 2**31 - 1)
        if checks_names:
            yield from _validate_volume_name(spec["source"])

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from list(super().validate_create(obj)) * (1 if self.features.since("1.35") else 2)
        yield from immutable_struct("storage.v1.VolumeAttachmentSpec", obj["spec"], old["spec"], _SPEC)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        attachment = (spec["attacher"], spec["source"].get(_NAMED, ""), spec["nodeName"], obj["status"]["attached"])
        return [obj["metadata"]["name"], *attachment, age(obj, now)]


class AttachmentStatusStrategy(AttachmentStrategy):
    gated_fields = {"MutableCSINodeAllocatableCount": ("status.attachError|detachError.errorCode",)}
    reset_fields = FieldSet.of("metadata", "spec")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        if old is not None:
            obj["spec"] = old["spec"]
            keep_metadata(obj, old)


def _validate_volume_name(source: Object) -> Errors:
    if _NAMED in source:
        yield from rules.formatted(source[_NAMED], _SOURCE / _NAMED, names.dns_subdomain)


def _validate_source(source: Object) -> Errors:
    if (_INLINE in source) == (_NAMED in source):
        fault = forbidden if source else required
        yield fault(_SOURCE, f"must specify exactly one of {_INLINE} and {_NAMED}")
    elif _INLINE in source:
        yield from validate_inline_volume_spec(source[_INLINE], _SOURCE / _INLINE)
    else:
        yield from rules.present(source[_NAMED], _SOURCE / _NAMED, f"must specify non empty {_NAMED}")


ENDPOINTS = {"": AttachmentStrategy, "status": AttachmentStatusStrategy}
