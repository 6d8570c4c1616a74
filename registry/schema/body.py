"""The body of a create, an update or a delete: its format, its kind, and what strict validation says of it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import orjson

from ..gocompat.text import quote
from ..meta.errors import ApiError, bad_request, unclassified, unsupported_media_type
from ..meta.objects import Object, join_api_version
from . import protobuf, registered, table
from .decode import decode
from .diagnose import MAX_UNKNOWN, type_error
from .errors import DecodeError
from .json_text import key_paths, parse_json
from .node import Node
from .yaml_text import duplicates_error, parse_yaml

JSON, YAML, PROTOBUF = MEDIA_TYPES = "application/json", "application/yaml", "application/vnd.kubernetes.protobuf"

_TYPE_META = r'struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }'
# The one endpoint that takes a second version of its kind.
_OLD_EVICTION = ("policy/v1beta1", "Eviction")


class Decoder(Protocol):
    """What this module needs of a `Codec`."""

    typed: bool
    api_version: str
    kind: str
    node: Node
    table: table.Table

    def decode(self, value: Object, unknown: list[str]) -> Object: ...


class _Body(NamedTuple):
    """A parsed body, with the version and the kind that it claims."""

    api_version: str
    kind: str
    content: Any  # for protobuf, the message's bytes
    duplicates: list[str]

    def read_as(self, node: Node) -> Object:
        return protobuf.parse_message(node, self.content) if type(self.content) is bytes else self.content or {}


def read_object(data: bytes, content_type: str, codec: Decoder, validation: str, warnings: list[str]) -> Object:
    """The decoded object, not yet defaulted. `validation` is Strict, Warn or Ignore."""
    media_type = media_type_of(content_type)
    try:
        body = _parse(data, media_type, codec.api_version, codec.kind, merge=codec.typed)
    except DecodeError as error:
        raise _unrecognized(data, codec, error) from None
    unknown: list[str] = []
    try:
        obj = _decode_builtin(body, codec, unknown) if codec.typed else _decode_custom(body, data, codec, unknown)
        if validation != "Ignore" and (unknown or body.duplicates):
            faults = _strict_faults(data if media_type == JSON else None, body.duplicates, unknown, codec.typed)
            if validation == "Strict":
                yaml_notes = body.duplicates if media_type == YAML else []
                faults[: len(yaml_notes)] = [duplicates_error(yaml_notes)] if yaml_notes else []
                raise DecodeError(f"strict decoding error: {', '.join(faults)}")
            warnings += faults
    except DecodeError as error:
        version = quote(body.api_version.rpartition("/")[2])
        raise bad_request(f"{body.kind} in version {version} cannot be handled as a {codec.kind}: {error}") from None
    if body.api_version != codec.api_version and (body.api_version, codec.kind) != _OLD_EVICTION:
        raise _wrong_version(body.api_version, codec)
    return obj


def read_delete_options(data: bytes, content_type: str, refusal: Callable[[str], ApiError] = unclassified) -> Object:
    """DeleteOptions under any group version. `refusal` makes the error for a body that cannot be read."""
    media_type, node = media_type_of(content_type), table.named(protobuf.DELETE_OPTIONS)
    try:
        body = _parse(data, media_type, "meta.k8s.io/v1", "DeleteOptions", merge=True)
        if body.kind != "DeleteOptions":
            raise registered.no_such_kind(body.api_version, body.kind, registered.OPTIONS_SCHEME)
        return decode(node, body.read_as(node), [])
    except DecodeError as error:
        raise refusal(str(error)) from None


def media_type_of(content_type: str) -> str:
    if content_type in MEDIA_TYPES:
        return content_type
    media_type, *parameters = (content_type or JSON).split(";")
    media_type = media_type.strip().lower()
    if media_type not in MEDIA_TYPES or any(text.strip() and "=" not in text for text in parameters):
        raise unsupported_media_type(MEDIA_TYPES)
    return media_type


def _parse(data: bytes, media_type: str, api_version: str, kind: str, merge: bool) -> _Body:
    """The endpoint's version and kind stand in for those that the body leaves out."""
    duplicates: list[str] = []
    if media_type == PROTOBUF:
        claimed_version, claimed_kind, content = protobuf.open_envelope(data)
    else:
        # YAML goes by way of JSON with sorted keys, which decides the order of errors.
        if media_type == YAML:
            data = orjson.dumps(parse_yaml(data, duplicates), option=orjson.OPT_SORT_KEYS)
        try:
            content = parse_json(data, duplicates, merge=merge)
            claimed_version, claimed_kind = _type_meta(content)
        except DecodeError as error:
            raise DecodeError(f"couldn't get version/kind; json parse error: {error}") from None
    if claimed_version.count("/") > 1:
        raise DecodeError(f"unexpected GroupVersion string: {claimed_version}")
    group, _, version = claimed_version.rpartition("/")
    if version or group not in ("", api_version.rpartition("/")[0]):
        api_version = join_api_version(group, version)
    return _Body(api_version, claimed_kind or kind, content, duplicates)


def _type_meta(content: Any) -> tuple[str, str]:
    """These two keys, unlike all others, are found in any letter case."""
    if content is not None and type(content) is not dict:
        raise DecodeError(type_error(content, _TYPE_META))
    found = {"apiversion": "", "kind": ""}
    for key, value in (content or {}).items():
        if (name := key.lower()) in found and value is not None:
            if type(value) is not str:
                raise DecodeError(type_error(value, "string", ".kind" if name == "kind" else ".apiVersion"))
            found[name] = value
    return found["apiversion"], found["kind"]


def _decode_builtin(body: _Body, codec: Decoder, unknown: list[str]) -> Object:
    if (body.api_version, body.kind) in ((codec.api_version, codec.kind), codec.kind == "Eviction" and _OLD_EVICTION):
        return codec.decode(body.read_as(codec.node), unknown)
    # The body is read as the kind that it claims to be, so that kind's errors come first.
    if node := codec.table.kind_node(body.api_version, body.kind):
        decode(node, body.read_as(node), unknown)
    registered.check_convertible(codec.table, body.api_version, body.kind, codec.node.name)
    return {}


def _decode_custom(body: _Body, data: bytes, codec: Decoder, unknown: list[str]) -> Object:
    """A custom resource must name its own version and kind."""
    if type(body.content) is bytes:
        raise unsupported_media_type((JSON, YAML))  # the real server drops the connection
    obj = body.content or {}
    if not obj.get("kind"):
        raise _unrecognized(data, codec, DecodeError(f"Object 'Kind' is missing in '{data.decode(errors='replace')}'"))
    if obj.get("apiVersion") != codec.api_version:
        raise _wrong_version(obj.get("apiVersion") or "", codec)
    if obj["kind"] != codec.kind:
        # Another kind is not pruned. Validation refuses it later, with a 422.
        return codec.decode(obj, []) | {"kind": obj["kind"]}
    return codec.decode(obj, unknown)


def _strict_faults(json_text: bytes | None, duplicates: list[str], unknown: list[str], typed: bool) -> list[str]:
    unknown_faults = [f"unknown field {quote(path)}" for path in unknown]
    if json_text is None or not duplicates:
        return duplicates + unknown_faults
    if not typed:
        return [f"duplicate field {quote(path)}" for path in duplicates[:MAX_UNKNOWN]] + unknown_faults
    # Go finds both faults in one pass over the text, and does not look inside an unknown field.
    skipped = tuple(path + separator for path in unknown for separator in ".[")
    faults = (
        f"{'unknown' if path in unknown else 'duplicate'} field {quote(path)}"
        for path, repeated in key_paths(json_text)
        if path in unknown or (repeated and not path.startswith(skipped))
    )
    return list(dict.fromkeys(faults))[:MAX_UNKNOWN]


def _unrecognized(data: bytes, codec: Decoder, error: DecodeError) -> ApiError:
    start = data[:30].decode(errors="replace") if data.startswith(b"{") else data[:30].hex()
    summary = f"{start} ..." if len(data) > 30 else start or "<empty>"
    return bad_request(f"the object provided is unrecognized (must be of type {codec.kind}): {error} ({summary})")


def _wrong_version(api_version: str, codec: Decoder) -> ApiError:
    return bad_request(
        f"the API version in the data ({api_version}) does not match the expected API version ({codec.api_version})"
    )
