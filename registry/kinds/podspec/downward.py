"""The downward API: references to the pod's own fields and resources, from variables and from files."""

from collections.abc import Collection

from ...helpers.resource_names import CONTAINER_RESOURCES, is_huge_pages
from ...meta import names
from ...meta.field import Errors, FieldError, Path, invalid, not_supported, required
from ...meta.objects import Object
from ...meta.quantity import Quantity
from ...meta.rules import formatted

_IDENTITY = ("metadata.name", "metadata.namespace", "metadata.uid")
_MAPS = ("metadata.annotations", "metadata.labels")
_ADDRESSES = ("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
FIELDS_FOR_FILES = (*_MAPS, *_IDENTITY)
FIELDS_FOR_VARIABLES = (*_IDENTITY, "spec.nodeName", "spec.serviceAccountName", *_ADDRESSES)
_KNOWN_FIELDS = {*_MAPS, *FIELDS_FOR_VARIABLES, "spec.restartPolicy", "spec.schedulerName", "status.phase"}

_SIDES = ("limits", "requests")
_RESOURCES = [f"{side}.{name}" for side in _SIDES for name in sorted(CONTAINER_RESOURCES)]
_BYTE_DIVISORS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei")
_IN_BYTES = {"memory": "memory", "ephemeral-storage": "local ephemeral storage"}


def validate_field_ref(reference: Object, path: Path, supported: Collection[str]) -> list[FieldError]:
    field, version = reference["fieldPath"], reference.get("apiVersion", "v1")
    if not field:
        return [required(path / "fieldPath")]
    if version != "v1":
        return _unconvertible(field, path, f"unsupported pod version: {version}")
    holder, bracket, key = field.removesuffix("']").partition("['")
    if holder and bracket and field.endswith("']"):
        if holder not in _MAPS:
            return _unconvertible(field, path, f"field label does not support subscript: {field}")
        return formatted(key.lower() if holder == "metadata.annotations" else key, path, names.qualified_name)
    field = "spec.nodeName" if field == "spec.host" else field
    if field not in _KNOWN_FIELDS:
        return _unconvertible(field, path, f"field label not supported: {field}")
    return [] if field in supported else [not_supported(path / "fieldPath", field, supported)]


def _unconvertible(field: str, path: Path, why: str) -> list[FieldError]:
    return [invalid(path / "fieldPath", field, f"error converting fieldPath: {why}")]


def validate_resource_ref(reference: Object, path: Path, *, in_file: bool = False) -> Errors:
    resource = reference["resource"]
    side, _, name = resource.partition(".")
    known = side in _SIDES and (name in CONTAINER_RESOURCES or is_huge_pages(name))
    if in_file and not reference.get("containerName"):
        yield required(path / "containerName")
    elif not resource:
        yield required(path / "resource")
    elif not known:
        yield not_supported(path / "resource", resource, _RESOURCES)
    divisor = reference.get("divisor", "0")
    if known and Quantity.parse(divisor).sign and divisor not in (("1m", "1") if name == "cpu" else _BYTE_DIVISORS):
        allowed = "1m and 1" if name == "cpu" else ", ".join(_BYTE_DIVISORS)
        kind = name if name == "cpu" else _IN_BYTES.get(name, "hugepages")
        yield invalid(
            path / "divisor", resource, f"only divisor's values {allowed} are supported with the {kind} resource"
        )
