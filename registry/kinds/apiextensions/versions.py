"""The rules of a definition's versions: their schemas, subresources, columns and selectable fields."""

from collections.abc import Iterator

from ...gocompat.text import byte_length
from ...gocompat.values import equal
from ...meta import names
from ...meta.field import Errors, Path, duplicate, invalid, required, too_many
from ...meta.objects import Object, dig
from ...meta.rules import each
from ...schema.structural.number_formats import known_format
from ...versions.features import Features
from .keywords import all_nodes
from .schema import validate_schema

_SPEC = Path("spec")
_VERSIONS = _SPEC / "versions"
_PARTS = ("schema", "subresources", "additionalPrinterColumns", "selectableFields")
_COLUMN_TYPES = ("boolean", "date", "integer", "number", "string")
_COLUMN_FORMATS = ("byte", "date", "date-time", "double", "float", "int32", "int64", "password")
_MAX_SELECTABLE_FIELDS = 8
_NO_DOT = "must be a simple json path starting with ."


def label(text: str, path: Path) -> Errors:
    if faults := names.dns_1035_label(text):
        yield invalid(path, text, ",".join(faults))


def schema_of(version: Object) -> Object | None:
    schema: Object | None = dig(version, "schema", "openAPIV3Schema")
    return schema


def validate_versions(sent: list[Object] | None, old_versions: list[Object], features: Features) -> Errors:
    """The real server moves a part that all versions have alike up into the spec, and reports its faults there."""
    versions = sent or []
    first = versions[0] if versions else {}
    shared = {part: first.get(part) for part in _PARTS if all(equal(v.get(part), first.get(part)) for v in versions)}
    old_schemas = {version["name"]: schema_of(version) for version in old_versions}
    for index, version in enumerate(versions):
        path = _VERSIONS[index]
        if schema_of(version) is None:
            yield required(path / "schema" / "openAPIV3Schema")
        yield from label(version["name"], path / "name")
        yield from _validate_deprecation(version, path / "deprecationWarning")
        own = {part: version.get(part) for part in _PARTS if part not in shared}
        yield from _validate_parts(own, path, "schema", [version], old_schemas, features)
    shown = sent and [_as_go_prints(version, shared) for version in versions]
    if len({version["name"] for version in versions}) < len(versions):
        yield invalid(_VERSIONS, shown, "must contain unique version names")
    if sum(version["storage"] for version in versions) != 1:
        yield invalid(_VERSIONS, shown, "must have exactly one version marked as storage version")
    if first.get("name"):
        yield from label(first["name"], _SPEC / "version")
    yield from _validate_parts(shared, _SPEC, "validation", versions, old_schemas, features)


def _as_go_prints(version: Object, shared: Object) -> Object:
    fields = {key: version.get(key, False) for key in ("name", "served", "storage", "deprecated")}
    fields |= {key: None if key in shared else version.get(key) for key in ("deprecationWarning", *_PARTS)}
    return {key[0].upper() + key[1:]: value for key, value in fields.items()}


def _validate_parts(
    parts: Object, path: Path, schema_key: str, users: list[Object], old_schemas: Object, features: Features
) -> Errors:
    schema = schema_of(parts)
    if schema is not None:
        has_status = any(dig(version, "subresources", "status") is not None for version in users)
        old = old_schemas.get(users[0]["name"])
        yield from validate_schema(schema, path / schema_key / "openAPIV3Schema", has_status, old, features)
    if scale := dig(parts, "subresources", "scale"):
        yield from _validate_scale(scale, path / "subresources" / "scale")
    yield from each(parts.get("additionalPrinterColumns"), path / "additionalPrinterColumns", _validate_column)
    if fields := parts.get("selectableFields"):
        if schema is not None:
            yield from _validate_selectable(fields, schema, path / "selectableFields")
        elif path is _SPEC:
            yield invalid(path / "selectableFields", "", "may only be set when validations.schema is included")
        else:
            why = "may only be set when `version.schema.openAPIV3Schema` is not included"
            yield invalid(path / "selectableFields", "", why)


def _validate_deprecation(version: Object, path: Path) -> Errors:
    warning = version.get("deprecationWarning")
    if warning is None:
        return
    if not version.get("deprecated"):
        yield invalid(path, warning, "can only be set for deprecated versions")
        return
    if byte_length(warning) > 256:
        yield invalid(path, warning, "must be <= 256 characters long")
    if not warning:
        yield invalid(path, warning, "must not be an empty string")
    if not warning.isprintable():
        index = next(index for index, character in enumerate(warning) if not character.isprintable())
        where = f"non-printable character found at index {byte_length(warning[:index])}"
        yield invalid(path, warning, f"must only contain printable UTF-8 characters; {where}")


def _validate_scale(scale: Object, path: Path) -> Errors:
    for key, roots, in_words in (
        ("specReplicasPath", (".spec.",), ".spec"),
        ("statusReplicasPath", (".status.",), ".status"),
        ("labelSelectorPath", (".spec.", ".status."), "either .spec or .status"),
    ):
        text = scale.get(key)
        if not text:
            yield from () if key == "labelSelectorPath" else [required(path / key)]
        elif not text.startswith(roots):
            yield invalid(path / key, text, f"should be a json path under {in_words}" if text[0] == "." else _NO_DOT)


def _validate_column(column: Object, path: Path) -> Errors:
    if not column["name"]:
        yield required(path / "name")
    if column["type"] not in _COLUMN_TYPES:
        why = f"must be one of {','.join(_COLUMN_TYPES)}"
        yield invalid(path / "type", column["type"], why) if column["type"] else required(path / "type", why)
    if column.get("format") and column["format"] not in _COLUMN_FORMATS:
        yield invalid(path / "format", column["format"], f"must be one of {','.join(_COLUMN_FORMATS)}")
    if not (text := column["jsonPath"]).startswith("."):
        yield invalid(path / "JSONPath", text, _NO_DOT) if text else required(path / "JSONPath")


def _validate_selectable(fields: list[Object], schema: Object, path: Path) -> Errors:
    from ...cel.field_path import resolve_field_path

    seen = set()
    for index, field in enumerate(fields):
        text, its_path = field["jsonPath"], path[index] / "jsonPath"
        if not text:
            yield required(its_path)
            continue
        try:
            _, found = resolve_field_path(text, schema, brackets=False)
        except ValueError as error:
            yield invalid(its_path, text, f"is an invalid path: {error}")
            continue
        if f"{text}.".startswith(".metadata."):
            yield invalid(its_path, text, "must not point to fields in metadata")
        if found.get("type") not in ("string", "boolean", "integer"):
            allowed = "Enum string fields and strings with formats are allowed."
            yield invalid(its_path, text, f"must point to a field of type string, boolean or integer. {allowed}")
        if text in seen:
            yield duplicate(its_path, text)
        seen.add(text)
    if len(seen) > _MAX_SELECTABLE_FIELDS:
        yield too_many(path, len(seen), _MAX_SELECTABLE_FIELDS)


def validate_stored_versions(stored: list[str] | None, versions: list[Object]) -> Errors:
    path = Path("status", "storedVersions")
    if not stored:
        yield invalid(path, None, "must have at least one stored version")
        return
    unmatched = {name: index for index, name in enumerate(stored)}
    for version in versions:
        if unmatched.pop(version["name"], None) is None and version["storage"]:
            yield invalid(path, stored, f"must have the storage version {version['name']}")
    for name, index in unmatched.items():
        yield invalid(
            path[index],
            name,
            f"missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions "
            f"until a storage migration ensures no data remains persisted in {name} and removes {name} from "
            "status.storedVersions",
        )


def unknown_formats(spec: Object, features: Features) -> Iterator[str]:
    nodes = (node for version in spec["versions"] for node in all_nodes(schema_of(version) or {}) if "format" in node)
    checked = (node for node in nodes if node.get("type") == "string" or features.since("1.36"))
    return iter(dict.fromkeys(node["format"] for node in checked if not known_format(node, features)))
