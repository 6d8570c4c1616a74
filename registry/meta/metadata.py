"""Validation of what all kinds share: metadata, label selectors and conditions."""

from ..gocompat.text import byte_length, quote
from . import names
from .field import Errors, FieldError, Path, forbidden, invalid, required, too_long
from .memo import remember
from .objects import Object
from .rules import (
    at_most_bytes,
    each,
    formatted,
    immutable,
    non_negative,
    one_of,
    present,
    present_and_formatted,
    remembered,
    unique_by,
)

METADATA = Path("metadata")
ORPHAN, FOREGROUND = "orphan", "foregroundDeletion"
MAX_ANNOTATION_BYTES = 256 * 1024
MAX_MANAGER_BYTES = 128

_FIXED_FIELDS = ("name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds")
_WRITER_FIELDS = ("operation", "fieldsType", "manager", "subresource")
_valid_writers: dict[tuple[str | None, ...], None] = {}
_condition_reason = names.pattern(
    "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?",
    "a condition reason must start with alphabetic character, optionally followed by a string of alphanumeric "
    "characters or '_,:', and must end with an alphanumeric character or '_'",
    *("my_name", "MY_NAME", "MyName", "ReasonA,ReasonB", "ReasonA:ReasonB"),
)


def validate_metadata(
    meta: Object, name_format: names.Format, *, namespaced: bool, path: Path = METADATA
) -> list[FieldError]:
    errors = (
        _validate_prefix(meta["generateName"], path / "generateName", name_format) if "generateName" in meta else []
    )
    errors += present_and_formatted(meta.get("name"), path / "name", name_format, "name or generateName is required")
    if namespaced:
        errors += present_and_formatted(meta.get("namespace"), path / "namespace", names.dns_label)
    elif meta.get("namespace"):
        errors.append(forbidden(path / "namespace", "not allowed on this type"))
    if (meta.get("generation") or 0) < 0:
        errors += non_negative(meta["generation"], path / "generation")
    errors += _validate_descriptions(meta, path)
    if finalizers := meta.get("finalizers"):
        errors += _validate_finalizers(finalizers, path / "finalizers")
    return errors + _validate_managed_entries(meta, path)


@remembered
def _validate_prefix(prefix: str | None, path: Path, name_format: names.Format) -> Errors:
    for fault in name_format(names.as_prefix(prefix)) if prefix else ():
        if not fault.startswith("may not be '"):  # a prefix of dots still makes a usable name
            yield invalid(path, prefix, fault)


def validate_metadata_update(meta: Object, old: Object, path: Path = METADATA) -> Errors:
    if old.get("deletionTimestamp") and (added := set(meta.get("finalizers") or ()) - set(old.get("finalizers") or ())):
        listed = "[]string{" + ", ".join(map(quote, sorted(added))) + "}"
        why = f"no new finalizers can be added if the object is being deleted, found new finalizers {listed}"
        yield forbidden(path / "finalizers", why)
    if not meta.get("resourceVersion"):
        yield invalid(path / "resourceVersion", "", "must be specified for an update")
    if meta.get("generation", 0) < old.get("generation", 0):
        yield invalid(path / "generation", meta.get("generation", 0), "must not be decremented")
    if [*map(meta.get, _FIXED_FIELDS)] != [*map(old.get, _FIXED_FIELDS)]:
        for name in _FIXED_FIELDS:
            yield from immutable(meta.get(name), old.get(name), path / name)
    yield from _validate_descriptions(meta, path) + _validate_managed_entries(meta, path)


def _validate_descriptions(meta: Object, path: Path) -> list[FieldError]:
    errors = validate_labels(meta["labels"], path / "labels") if "labels" in meta else []
    if annotations := meta.get("annotations"):
        errors += validate_annotations(annotations, path / "annotations")
    if owners := meta.get("ownerReferences"):
        errors += _validate_owners(owners, path / "ownerReferences")
    return errors


@remembered
def validate_labels(labels: dict[str, str] | None, path: Path) -> list[FieldError]:
    errors = []
    for key, value in (labels or {}).items():
        errors += formatted(key, path, names.qualified_name) + formatted(value, path, names.label_value)
    return errors


@remembered
def validate_annotations(annotations: dict[str, str] | None, path: Path) -> Errors:
    size = 0
    for key, value in (annotations or {}).items():
        size += byte_length(key) + byte_length(value)
        for fault in names.qualified_name(key.lower()):
            yield invalid(path, key, fault)
    if size > MAX_ANNOTATION_BYTES:
        yield too_long(path, MAX_ANNOTATION_BYTES)


@remembered
def _validate_owners(owners: list[Object], path: Path) -> Errors:
    controller = ""
    for owner in owners:
        api_version = owner["apiVersion"]
        if api_version.count("/") > 1 or not api_version.rpartition("/")[2]:
            yield invalid(path / "apiVersion", api_version, "version must not be empty")
        for name in ("kind", "name", "uid"):
            if not owner[name]:
                yield invalid(path / name, "", "must not be empty")
        if (api_version, owner["kind"]) == ("v1", "Event"):
            yield invalid(path, owner, "/v1, Kind=Event is disallowed from being an owner")
        if owner.get("controller"):
            this = f"{owner['kind']}/{owner['name']}"
            if controller:
                found = f'Found "true" in references for {controller} and {this}'
                yield invalid(path, owners, f"Only one reference can have Controller set to true. {found}")
            controller = controller or this


def _validate_finalizers(finalizers: list[str], path: Path) -> Errors:
    for finalizer in finalizers:
        yield from formatted(finalizer, path, names.qualified_name)
    if ORPHAN in finalizers and FOREGROUND in finalizers:
        yield invalid(path, finalizers, f"finalizer {ORPHAN} and {FOREGROUND} cannot be both set")


def validate_standard_finalizer(finalizer: str, path: Path) -> Errors:
    """Most built-in kinds take a finalizer without a domain only if Kubernetes itself defines it."""
    if "/" not in finalizer and finalizer not in ("kubernetes", ORPHAN, FOREGROUND):
        yield invalid(path, finalizer, "name is neither a standard finalizer name nor is it fully qualified")


def _validate_managed_entries(meta: Object, path: Path) -> list[FieldError]:
    """A cluster has few writers, and each is in many objects."""
    errors: list[FieldError] = []
    for index, entry in enumerate(meta.get("managedFields") or ()):
        if (writer := tuple(map(entry.get, _WRITER_FIELDS))) not in _valid_writers:
            errors += _validate_managed_entry(entry, (path / "managedFields")[index])
            if not errors:
                remember(_valid_writers, writer, None, limit=256)
    return errors


def _validate_managed_entry(entry: Object, path: Path) -> Errors:
    if entry.get("operation") not in ("Apply", "Update"):
        yield invalid(path / "operation", entry.get("operation", ""), "must be `Apply` or `Update`")
    if entry.get("fieldsType", "FieldsV1") != "FieldsV1":
        yield invalid(path / "fieldsType", entry["fieldsType"], "must be `FieldsV1`")
    yield from validate_manager(entry.get("manager", ""), path / "manager")
    yield from at_most_bytes(entry.get("subresource"), path / "subresource", 256)


def validate_manager(manager: str, path: Path) -> list[FieldError]:
    errors = at_most_bytes(manager, path, MAX_MANAGER_BYTES)
    if not manager.isprintable():
        for index, character in enumerate(manager[: 2 * MAX_MANAGER_BYTES]):
            if not character.isprintable():
                where = f"U+{ord(character):04X} (at position {byte_length(manager[:index])})"
                errors.append(invalid(path, manager, f"invalid character {where}"))
    return errors


def validate_label_selector(selector: Object | None, path: Path) -> list[FieldError]:
    errors = validate_labels(selector.get("matchLabels"), path / "matchLabels") if selector else []
    if selector and (expressions := selector.get("matchExpressions")):
        errors += each(expressions, path / "matchExpressions", validate_label_requirement)
    return errors


def validate_label_requirement(requirement: Object, path: Path) -> Errors:
    operator, values = requirement["operator"], requirement.get("values")
    if operator in ("In", "NotIn"):
        yield from present(values, path / "values", "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator not in ("Exists", "DoesNotExist"):
        yield invalid(path / "operator", operator, "not a valid selector operator")
    elif values:
        yield forbidden(path / "values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
    yield from formatted(requirement["key"], path / "key", names.qualified_name)
    for index, value in enumerate(values or ()):
        yield from formatted(value, (path / "values")[index], names.label_value)


def validate_conditions(conditions: list[Object] | None, path: Path) -> Errors:
    """For the kinds that use the shared Condition type."""
    yield from unique_by(conditions, path, "type")
    yield from each(conditions, path, _validate_condition)


def _validate_condition(condition: Object, path: Path) -> Errors:
    yield from formatted(condition["type"], path / "type", names.qualified_name)
    yield from one_of(condition["status"], path / "status", ("False", "True", "Unknown"))
    if (generation := condition.get("observedGeneration", 0)) < 0:
        yield invalid(path / "observedGeneration", generation, "must be greater than or equal to zero")
    if not condition.get("lastTransitionTime"):
        yield required(path / "lastTransitionTime")
    yield from present_and_formatted(condition["reason"], path / "reason", _condition_reason)
    yield from at_most_bytes(condition["reason"], path / "reason", 1024)
    yield from at_most_bytes(condition["message"], path / "message", 32 * 1024)
