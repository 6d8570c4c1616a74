"""The form of the answer, from the Accept header."""

from functools import lru_cache
from typing import NamedTuple

from ..registry.meta.errors import ApiError

JSON, YAML = "application/json", "application/yaml"
TABLE, METADATA, METADATA_LIST = "Table", "PartialObjectMetadata", "PartialObjectMetadataList"


class Form(NamedTuple):
    media_type: str = JSON
    kind: str = ""  # what the objects are converted to, if anything
    api_version: str = ""


class Choice(NamedTuple):
    media_type: str
    parameters: dict[str, str]


def choices(accept: str) -> list[Choice]:
    """Best first."""
    found = []
    for clause in accept.split(","):
        media_type, *pairs = (part.strip() for part in clause.split(";"))
        found.append(Choice(media_type, dict(pair.partition("=")[::2] for pair in pairs)))
    return sorted(found, key=lambda choice: (-_quality(choice), choice.media_type.count("*")))


def _quality(choice: Choice) -> float:
    try:
        return float(choice.parameters.get("q", 1))
    except ValueError:
        return 0


@lru_cache(maxsize=256)
def negotiate(accept: str, streams: bool = False) -> Form:
    for media_type, parameters in choices(accept or JSON):
        if media_type not in (JSON, YAML, "*/*", "application/*"):
            continue
        media_type = YAML if media_type == YAML else JSON
        kind, group, version = (parameters.get(name, "") for name in ("as", "g", "v"))
        if not (kind or group or version):
            return Form(media_type)
        if kind in (TABLE, METADATA, METADATA_LIST) and group == "meta.k8s.io" and version in ("v1", "v1beta1"):
            return Form(media_type, kind, f"{group}/{version}")
    raise not_acceptable(accept, streams)


def not_acceptable(accept: str, streams: bool = False) -> ApiError:
    protobuf = "application/vnd.kubernetes.protobuf"
    if protobuf in accept:
        return ApiError(406, "NotAcceptable", f"kubesim does not answer in protobuf; accept {JSON} too")
    if any(choice.media_type in (JSON, YAML) for choice in choices(accept)):
        return ApiError(
            406, "NotAcceptable", f"only the following media types are accepted: {JSON}, {YAML}, {protobuf}"
        )
    available = f"{JSON}, {YAML}, {protobuf}" + (f", {JSON};stream=watch, {protobuf};stream=watch" if streams else "")
    return ApiError(406, "NotAcceptable", f"406: Not Acceptable\n\nAvailable representations: {available}", {})
