"""HTTP responses from objects, errors and warnings."""

import re
from collections.abc import Iterable
from contextlib import suppress

import orjson

from ..registry.gocompat.text import dump_json
from ..registry.meta.errors import ApiError
from ..registry.meta.objects import Object
from .negotiation import JSON, YAML
from .transport.messages import HttpRequest, LongBody, Response

TEXT = "text/plain; charset=utf-8"
SLICE_BYTES = 96 * 1024
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_READ_BY_PEOPLE = ("curl", "Wget", "Mozilla/5.0")
_WARNING_BUDGET, _SHORT_WARNING = 4096, 256


def encoded_response(data: bytes, code: int = 200, media_type: str = JSON) -> Response:
    """`data` is JSON, with its final newline."""
    if media_type == YAML:
        from ..registry.schema.yaml_text import dump_yaml

        data = dump_yaml(orjson.loads(data)).encode()
    return Response(data, code, media_type)


def long_response(http: HttpRequest, body: LongBody, media_type: str) -> Response:
    """Sent in slices if it is large: the client reads one while the next is encrypted, and none is copied whole."""
    if body.size <= SLICE_BYTES or media_type != JSON or wants_indentation(http):
        return encoded_response(b"".join(body.slices), 200, media_type)
    return Response(body, 200, JSON)


def object_response(obj: Object, code: int = 200, media_type: str = JSON) -> Response:
    return encoded_response(dump_json(obj) + b"\n", code, media_type)


def text_response(text: str, code: int = 200) -> Response:
    return Response(text.encode(errors="replace"), code, TEXT, (("X-Content-Type-Options", "nosniff"),))


def error_response(error: ApiError, media_type: str = JSON) -> Response:
    response = object_response(error.status, error.code, media_type)
    if error.details and (seconds := error.details.get("retryAfterSeconds")):
        response.headers = (("Retry-After", str(seconds)),)
    return response


def wants_indentation(http: HttpRequest) -> bool:
    if "pretty=1" in http.headers.get("Accept", ""):
        return True
    if "pretty" in http.raw_path and (wish := http.query.get("pretty")):
        return wish in ("1", "t", "T", "true", "True", "TRUE")
    return http.headers.get("User-Agent", "").startswith(_READ_BY_PEOPLE)


def indent(response: Response) -> None:
    if isinstance(response.body, bytes) and response.content_type == JSON:
        with suppress(orjson.JSONEncodeError):  # a list is deeper than its items, and may be past orjson's limit
            response.body = dump_json(orjson.loads(response.body), indent=True)


def warning_headers(warnings: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """As the real server does, it shortens long lists, and drops a warning that a header cannot hold."""
    texts = [text for text in dict.fromkeys(warnings) if text and not _CONTROL.search(text)]
    if sum(map(len, texts)) > _WARNING_BUDGET:
        texts, shortened, spent = [], [text[:_SHORT_WARNING] for text in texts], 0
        for text in shortened:
            if spent < _WARNING_BUDGET:
                texts.append(text)
                spent += len(text)
    escaped = (text.replace("\\", "\\\\").replace('"', '\\"') for text in texts)
    return tuple(("Warning", f'299 - "{text}"') for text in escaped)
