"""The body of a PATCH request, with the real server's refusals and warnings."""

from collections.abc import Callable
from typing import Any

from ..gocompat.text import dump_json, plain, quote
from ..meta.errors import ApiError, bad_request, internal_error, invalid, refuse_invalid, too_large, unclassified
from ..meta.field import Path
from ..meta.field import invalid as invalid_value
from ..meta.objects import Object, Qualified, clone, dig
from ..schema.decode import decode
from ..schema.errors import DecodeError
from ..schema.json_text import parse_json
from ..schema.plans import Keys
from ..schema.scheme import Codec
from ..schema.shaper import LARGE_PARTS, past_managed_fields
from ..schema.yaml_text import duplicates_error, parse_yaml
from .errors import MalformedPatch, NestedLists, PatchError
from .json_patch import MAX_OPERATIONS, apply_json_patch
from .merge_patch import apply_merge_patch
from .strategic import apply_strategic_patch

JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"

_Reader = Callable[[Any, Codec, list[str], Keys], Object]

_OPERATION_MEMBERS = ("op", "path", "from", "value")
_ANY_OBJECT = "map[string]interface {}"
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "bool", int: "number", float: "number"}


def patch_object(
    patch_type: str, body: bytes, current: Object, codec: Codec, validation: str, warnings: list[str]
) -> Object:
    """The patched object: decoded, and not yet defaulted. `validation` is "Strict", "Warn" or "Ignore"."""
    complaints: list[str] = []
    unknown: list[str] = []
    checked = validation != "Ignore"
    if patch_type == STRATEGIC_PATCH:
        patch = _parse(body, dict, _ANY_OBJECT, "", complaints) or {}
        patched = _strategic(current, patch, codec)
    else:
        patch = None
        patched = (_json if patch_type == JSON_PATCH else _merge)(current, body, checked, complaints)
    try:
        obj = _decode_result(_decode_text if patch is None else _decode_merged, patched, current, codec, unknown)
        complaints += [f"unknown field {quote(path)}" for path in unknown]
        if complaints and validation == "Strict":
            raise DecodeError("strict decoding error: " + ", ".join(complaints))
    except DecodeError as error:
        shown = dump_json(patched, sort_keys=True).decode() if patch is None else plain(patch)
        raise invalid(Qualified("", ""), "", [invalid_value(Path("patch"), shown, str(error))]) from error
    if checked:
        warnings += complaints
    return obj


def _decode_result(read: _Reader, patched: Any, current: Object, codec: Codec, unknown: list[str]) -> Object:
    """A patch copies only what it changes, so a part that it shares with the stored object needs no check."""
    if not codec.typed or type(patched) is not dict:
        return read(patched, codec, unknown, ())
    kept = {name: clone(part) for name in LARGE_PARTS if (part := current.get(name)) and part is patched.get(name)}
    entries = dig(patched, "metadata", "managedFields")
    if entries is None or entries is not current["metadata"].get("managedFields"):
        return read(patched | kept, codec, unknown, tuple(kept))
    return past_managed_fields(lambda rest, names: read(rest, codec, unknown, names), patched | kept, tuple(kept))


def read_applied(body: bytes, validation: str, warnings: list[str]) -> Object:
    """The body of a server-side apply, as it was sent."""
    repeats: list[str] = []
    try:
        value = parse_yaml(body, repeats)
    except DecodeError as error:
        raise bad_request(f"error decoding YAML: error converting YAML to JSON: {error}") from error
    if not isinstance(value, dict | None):
        why = f"error unmarshaling JSON: while decoding JSON: {_not_a(_ANY_OBJECT, value)}"
        raise bad_request(f"error decoding YAML: {why}")
    if repeats and validation == "Strict":
        raise bad_request(f"error strict decoding YAML: error converting YAML to JSON: {duplicates_error(repeats)}")
    if validation == "Warn":
        warnings += repeats
    return value or {}


def _parse(body: bytes, expected: type, go_name: str, prefix: str, complaints: list[str]) -> Any:
    """The patch, which is null or of the expected type."""
    repeats: list[str] = []
    try:
        patch = parse_json(body, repeats)
    except DecodeError as error:
        raise bad_request(f"{prefix}{error}") from error
    if patch is not None and not isinstance(patch, expected):
        raise bad_request(prefix + _not_a(go_name, patch))
    complaints += [f"duplicate field {quote(path)}" for path in repeats]
    return patch


def _not_a(go_name: str, value: Any, place: str = "value") -> str:
    return f"json: cannot unmarshal {_JSON_TYPES[type(value)]} into Go {place} of type {go_name}"


def _strategic(current: Object, patch: Object, codec: Codec) -> Object:
    try:
        return apply_strategic_patch(current, patch, codec.node)
    except MalformedPatch as error:
        raise bad_request(str(error)) from error
    except NestedLists as error:
        raise _rejected() from error
    except PatchError as error:
        raise unclassified(str(error)) from error


def _merge(current: Object, body: bytes, checked: bool, complaints: list[str]) -> Any:
    if checked:
        patch = _parse(body, dict, _ANY_OBJECT, "error decoding patch: ", complaints)
    else:
        try:
            patch = parse_json(body, [])
        except DecodeError:
            patch = None
    if not isinstance(patch, dict | list):
        raise bad_request("Invalid JSON Patch")
    return apply_merge_patch(current, patch)


def _json(current: Object, body: bytes, checked: bool, complaints: list[str]) -> Any:
    found: list[str] = []
    if checked:
        operations = _parse(body, list, "[]handlers.jsonPatchOp", "error decoding patch: ", found) or []
        found += _unknown_members(operations)
        complaints += [f"json patch {complaint}" for complaint in found]
    else:
        operations = _parse(body, list, "jsonpatch.Patch", "", found) or []
        for operation in operations:
            if not isinstance(operation, dict | None):
                raise bad_request(_not_a("jsonpatch.Operation", operation))
    try:
        return apply_json_patch(current, operations)
    except PatchError as error:
        raise (too_large(str(error)) if len(operations) > MAX_OPERATIONS else _rejected()) from error


def _unknown_members(operations: list[Any]) -> list[str]:
    """Refuses operations of the wrong outline."""
    unknown = []
    for index, operation in enumerate(operations):
        if not isinstance(operation, dict | None):
            raise bad_request(f"error decoding patch: {_not_a('handlers.jsonPatchOp', operation)}")
        for member, value in (operation or {}).items():
            if member not in _OPERATION_MEMBERS:
                unknown.append(f"unknown field {quote(f'[{index}].{member}')}")
            elif member != "value" and not isinstance(value, str | None):
                why = _not_a("string", value, f"struct field jsonPatchOp.{member}")
                raise bad_request(f"error decoding patch: {why}")
    return unknown


def _rejected() -> ApiError:
    return ApiError(422, "Invalid", "the server rejected our request due to an error in our request", {})


def _decode_merged(patched: Object, codec: Codec, unknown: list[str], untouched: Keys) -> Object:
    """A strategic patch's result never becomes text, so its errors are worded otherwise and its kind is not read."""
    try:
        return codec.decode(patched, unknown, untouched)
    except DecodeError:
        decode(codec.node, patched, [], unstructured=True)
        raise


def _decode_text(patched: Any, codec: Codec, unknown: list[str], untouched: Keys) -> Object:
    """The result is read like a request's body, so it must still say what it is."""
    prefix = "couldn't get version/kind; json parse error: "
    if not isinstance(patched, dict):
        raise DecodeError(prefix + _not_a("struct { APIVersion string; Kind string }", patched))
    for key in ("apiVersion", "kind"):
        if not isinstance(patched.get(key), str | None):
            raise DecodeError(prefix + _not_a("string", patched[key], f"struct field .{key}"))
    api_version, kind = patched.get("apiVersion") or "", patched.get("kind") or (codec.kind if codec.typed else "")
    if api_version.count("/") > 1:
        raise DecodeError(f"unexpected GroupVersion string: {api_version}")
    if not codec.typed:
        _refuse_other_type(patched, api_version, kind, codec)
    elif not api_version and kind == codec.kind:
        # The real server reads it as its internal type, which knows none of the fields.
        unknown += sorted(patched.keys() - {"kind", "apiVersion"})
        return codec.decode({}, unknown)
    elif (api_version, kind) != (codec.api_version, codec.kind):
        raise DecodeError(
            f"no kind {quote(kind)} is registered for version {quote(api_version)} "
            'in scheme "pkg/api/legacyscheme/scheme.go:30"'
        )
    return codec.decode(patched, unknown, untouched)


def _refuse_other_type(patched: Object, api_version: str, kind: str, codec: Codec) -> None:
    """A custom resource decodes whatever it claims to be, and then fails validation."""
    if not kind:
        raise DecodeError(f"Object 'Kind' is missing in '{dump_json(patched, sort_keys=True).decode()}'")
    if not api_version:
        raise internal_error("Object 'apiVersion' is missing in 'object has no apiVersion field'")
    claims = (("kind", kind, codec.kind), ("apiVersion", api_version, codec.api_version))
    faults = (invalid_value(Path(key), found, f"must be {wanted}") for key, found, wanted in claims if found != wanted)
    name = plain(dig(patched, "metadata", "name") or "")
    refuse_invalid(Qualified(api_version.rpartition("/")[0], kind), name, faults)
