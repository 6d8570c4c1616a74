"""HTTP responses from objects, errors and warnings."""

import re
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

import orjson
from aiohttp import web

from ..registry.gocompat.text import dump_json
from ..registry.meta.errors import ApiError
from ..registry.meta.objects import Object
from .negotiation import JSON, YAML

SLICE_BYTES = 96 * 1024
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_READ_BY_PEOPLE = ("curl", "Wget", "Mozilla/5.0")
_WARNING_BUDGET, _SHORT_WARNING = 4096, 256


class LongBody(NamedTuple):
    size: int
    slices: Iterable[bytes]

    @classmethod
    def of(cls, slices: list[bytes]) -> "LongBody":
        return cls(sum(map(len, slices)), slices)


def encoded_response(data: bytes, code: int = 200, media_type: str = JSON) -> web.Response:
    """`data` is JSON, with its final newline."""
    if media_type == YAML:
        from ..registry.schema.yaml_text import dump_yaml

        data = dump_yaml(orjson.loads(data)).encode()
    return web.Response(body=data, status=code, headers={"Content-Type": media_type})


def long_response(http: web.BaseRequest, body: LongBody, media_type: str) -> web.Response:
    """Sent in slices if it is large: the client reads one while the next is encrypted, and none is copied whole."""
    if body.size <= SLICE_BYTES or media_type != JSON or wants_indentation(http):
        return encoded_response(b"".join(body.slices), 200, media_type)

    async def slices() -> AsyncIterator[bytes]:
        for data in body.slices:
            yield data

    return web.Response(body=slices(), headers={"Content-Type": JSON, "Content-Length": str(body.size)})


def object_response(obj: Object, code: int = 200, media_type: str = JSON) -> web.Response:
    return encoded_response(dump_json(obj) + b"\n", code, media_type)


def text_response(text: str, code: int = 200) -> web.Response:
    return web.Response(text=text, status=code, headers={"X-Content-Type-Options": "nosniff"})


def error_response(error: ApiError, media_type: str = JSON) -> web.Response:
    response = object_response(error.status, error.code, media_type)
    if error.details and (seconds := error.details.get("retryAfterSeconds")):
        response.headers["Retry-After"] = str(seconds)
    return response


def wants_indentation(http: web.BaseRequest) -> bool:
    if "pretty=1" in http.headers.get("Accept", ""):
        return True
    if "pretty" in http.raw_path and (wish := http.query.get("pretty")):
        return wish in ("1", "t", "T", "true", "True", "TRUE")
    return http.headers.get("User-Agent", "").startswith(_READ_BY_PEOPLE)


def indent(response: web.StreamResponse) -> None:
    if isinstance(response, web.Response) and isinstance(response.body, bytes) and response.content_type == JSON:
        response.body = dump_json(orjson.loads(response.body), indent=True)


def add_warnings(response: web.StreamResponse, warnings: Iterable[str]) -> None:
    """As the real server does, it shortens long lists, and drops a warning that a header cannot hold."""
    texts = [text for text in dict.fromkeys(warnings) if text and not _CONTROL.search(text)]
    if sum(map(len, texts)) > _WARNING_BUDGET:
        texts, shortened, spent = [], [text[:_SHORT_WARNING] for text in texts], 0
        for text in shortened:
            if spent < _WARNING_BUDGET:
                texts.append(text)
                spent += len(text)
    for text in texts:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        response.headers.add("Warning", f'299 - "{escaped}"')
