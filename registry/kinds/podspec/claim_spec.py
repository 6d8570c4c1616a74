"""The spec of a PersistentVolumeClaim, which ephemeral volumes and StatefulSets hold too."""

from collections.abc import Iterator

from ...helpers.storage_classes import CLASS_ANNOTATION
from ...meta import names
from ...meta.field import Errors, Path, forbidden, invalid, required
from ...meta.metadata import validate_label_selector
from ...meta.objects import Object, annotations_of, dig
from ...meta.quantity import Quantity
from ...meta.rules import formatted_if_set, one_of, present

# In the order that tables show them.
ACCESS_MODES = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
VOLUME_MODES = ("Block", "Filesystem")
ATTRIBUTES = "volumeAttributesClassName"
ATTRIBUTES_ARE_OFF = "update is forbidden when the VolumeAttributesClass feature gate is disabled"


def default_claim_spec(spec: Object) -> None:
    if spec.get("volumeMode") is None:
        spec["volumeMode"] = "Filesystem"
    for amounts in (spec.get("resources") or {}).values():
        for name, amount in amounts.items():
            amounts[name] = str(Quantity.parse(amount).round_up_to_milli())


def validate_claim_spec(spec: Object, path: Path) -> Errors:
    yield from present(spec.get("accessModes"), path / "accessModes", "at least 1 access mode is required")
    yield from validate_label_selector(spec.get("selector"), path / "selector")
    yield from validate_access_modes(spec.get("accessModes") or [], path / "accessModes")
    size = (spec["resources"].get("requests") or {}).get("storage")
    if size is None:
        yield required((path / "resources")["storage"])
    elif Quantity.parse(size).sign <= 0:
        yield invalid((path / "resources")["storage"], size, "must be greater than zero")
    yield from formatted_if_set(spec.get("storageClassName"), path / "storageClassName", names.dns_subdomain)
    yield from one_of(spec.get("volumeMode"), path / "volumeMode", VOLUME_MODES)
    yield from _validate_data_sources(spec, path)
    yield from formatted_if_set(spec.get(ATTRIBUTES), path / ATTRIBUTES, names.dns_subdomain)


def validate_size(amount: str, path: Path) -> Errors:
    size = Quantity.parse(amount)
    if size.sign < 0:
        yield invalid(path, size.value, "must be a valid resource quantity")


def validate_access_modes(modes: list[str], path: Path) -> Errors:
    for mode in modes:
        yield from one_of(mode, path, sorted(ACCESS_MODES))
    if "ReadWriteOncePod" in modes and len(ACCESS_MODES.keys() & modes) > 1:
        yield forbidden(path, "may not use ReadWriteOncePod with other access modes")


def _validate_data_sources(spec: Object, path: Path) -> Errors:
    for name in ("dataSource", "dataSourceRef"):
        if name in spec:
            yield from _validate_data_source(spec[name], path / name)
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if source and reference:
        # The real server gives a field path as the bad value, which prints as an empty struct.
        if reference.get("namespace"):
            yield invalid(path, {}, "may not be specified when dataSourceRef.namespace is specified")
        elif any(source.get(name) != reference.get(name) for name in ("apiGroup", "kind", "name")):
            yield invalid(path, {}, "must match dataSourceRef")


def _validate_data_source(source: Object, path: Path) -> Errors:
    yield from present(source["name"], path / "name")
    yield from present(source["kind"], path / "kind")
    if not source.get("apiGroup") and source["kind"] != "PersistentVolumeClaim":
        yield invalid(path, source["kind"], "must be 'PersistentVolumeClaim' when referencing the default apiGroup")
    yield from formatted_if_set(source.get("apiGroup"), path / "apiGroup", names.dns_subdomain)
    yield from formatted_if_set(source.get("namespace"), path / "namespace", names.dns_label)


def claim_spec_warnings(spec: Object, path: Path) -> Iterator[str]:
    for side in ("requests", "limits"):
        size = dig(spec, "resources", side, "storage")
        if size and Quantity.parse(size).milli_value % 1000:
            where = (path / "resources" / side)["storage"]
            yield f'{where}: fractional byte value "{size}" is invalid, must be an integer'


def show_access_modes(modes: list[str] | None) -> str:
    return ",".join(short for mode, short in ACCESS_MODES.items() if mode in (modes or ()))


def class_annotation_warnings(obj: Object) -> Iterator[str]:
    if CLASS_ANNOTATION in annotations_of(obj):
        advice = 'deprecated since v1.8; use "storageClassName" attribute instead'
        yield f"metadata.annotations[{CLASS_ANNOTATION}]: {advice}"


def show_phase(obj: Object) -> str:
    return "Terminating" if "deletionTimestamp" in obj["metadata"] else str(obj["status"]["phase"])
