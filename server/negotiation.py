"""The form of the answer, from the Accept header."""

from functools import lru_cache
from typing import NamedTuple

from ..registry.catalog.resource import Endpoint
from ..registry.meta.errors import ApiError

JSON, YAML, PROTOBUF = "application/json", "application/yaml", "application/vnd.kubernetes.protobuf"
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


def has_tables(endpoint: Endpoint) -> bool:
    """Only what can be listed has, and its status and scale. Reviews, tokens and other subresources have not."""
    if endpoint.subresource == "status":
        return endpoint.resource.storage != "resourceclaims.resource.k8s.io"
    return endpoint.subresource == "scale" or "list" in endpoint.verbs


@lru_cache(maxsize=256)
def negotiate(accept: str, verb: str, builtin: bool, tables: bool) -> Form:
    """For a request on a resource. The real server's router sees those on built-in kinds first, and is stricter."""
    if builtin:
        streams = [f"{JSON};stream=watch", f"{PROTOBUF};stream=watch"] if verb in ("list", "watch") else []
        require_one_of([JSON, YAML, PROTOBUF, *streams], accept)
    form = _best_form(accept, (TABLE, METADATA, METADATA_LIST) if tables else (METADATA, METADATA_LIST))
    if form is None:
        raise _not_acceptable(accept)
    if verb == "watch" and form.media_type == YAML:
        raise _only(f"{JSON};stream=watch", f"{PROTOBUF};stream=watch")
    return form


def plain_media_type(accept: str) -> str:
    """For a document that has no other form than its own."""
    form = _best_form(accept)
    if form is None:
        raise _not_acceptable(accept)
    return form.media_type


def error_media_type(accept: str) -> str:
    return (_best_form(accept) or Form()).media_type


def require_one_of(available: list[str], accept: str) -> None:
    if not any(choice.media_type in (*available, "*/*") for choice in choices(accept or JSON)):
        message = f"406: Not Acceptable\n\nAvailable representations: {', '.join(available)}"
        raise ApiError(406, "NotAcceptable", message, {})


@lru_cache(maxsize=256)
def _best_form(accept: str, conversions: tuple[str, ...] = ()) -> Form | None:
    for media_type, parameters in choices(accept or JSON):
        if media_type not in (JSON, YAML, "*/*", "application/*") or parameters.get("stream", "") not in ("", "watch"):
            continue
        media_type = YAML if media_type == YAML else JSON
        kind, group, version = (parameters.get(name, "") for name in ("as", "g", "v"))
        if not (kind or group or version):
            return Form(media_type)
        if kind in conversions and group == "meta.k8s.io" and version in ("v1", "v1beta1"):
            return Form(media_type, kind, f"{group}/{version}")
    return None


def _not_acceptable(accept: str) -> ApiError:
    if PROTOBUF in accept:
        return ApiError(406, "NotAcceptable", f"kubesim does not answer in protobuf; accept {JSON} too")
    return _only(JSON, YAML, PROTOBUF)


def _only(*media_types: str) -> ApiError:
    return ApiError(406, "NotAcceptable", f"only the following media types are accepted: {', '.join(media_types)}")
