"""Posting to a webhook, with failures in the words of the real server's client."""

import posixpath
from contextlib import suppress
from urllib.parse import urlsplit

from ..gocompat.text import quote
from ..meta.objects import Object, dig
from ..schema.errors import DecodeError
from ..schema.json_text import parse_json
from .dialer import Answer, Dialer, DialError

_SHOWN_BYTES = 2048
_MEANINGS = {
    400: "the server rejected our request for an unknown reason",
    401: "the server has asked for the client to provide credentials",
    404: "the server could not find the requested resource",
    405: "the server does not allow this method on the requested resource",
    409: "the server reported a conflict",
    422: "the server rejected our request due to an error in our request",
    429: "the server has received too many requests and has asked us to try again later",
    503: "the server is currently unable to handle the request",
    504: "the server was unable to return a response in the time allotted, but may still be processing the request",
}


async def post(dialer: Dialer, config: Object, body: bytes, timeout: int) -> bytes:
    """Raises DialError, also for an answer that is no success."""
    query = f"timeout={timeout}s"
    try:
        answer = await dialer.call(_with_clean_path(config), body, timeout, query)
    except DialError as error:
        raise DialError(f"Post {quote(f'{_address(config)}?{query}')}: {error}") from error
    if not 200 <= answer.code <= 206:
        raise DialError(_complaint(answer))
    return answer.body


def _address(config: Object) -> str:
    if service := config.get("service"):
        return f"https://{service['name']}.{service['namespace']}.svc:{service['port']}{service.get('path') or '/'}"
    url: str = config["url"]
    return url if url.count("/") > 2 else f"{url}/"


def _complaint(answer: Answer) -> str:
    code, body, content_type = answer
    with suppress(DecodeError):
        status = parse_json(body)
        if dig(status, "kind") == "Status" and status.get("status") == "Failure":
            return str(status.get("message", ""))
    is_text = not content_type or content_type.startswith("text/")
    text = body[:_SHOWN_BYTES].decode(errors="replace").strip() if is_text else "unknown"
    if code in (403, 406, 415):
        return text
    if code >= 500 and code not in _MEANINGS:
        return f"an error on the server ({quote(text)}) has prevented the request from succeeding"
    return _MEANINGS.get(code, f"the server responded with the status code {code} but did not return more information")


def _with_clean_path(config: Object) -> Object:
    """As client-go sends it. envtest registers URLs with a double slash, which a Go server would redirect."""
    if service := config.get("service"):
        return config | {"service": service | {"path": _clean(service.get("path") or "")}}
    url = urlsplit(config["url"])
    return config | {"url": url._replace(path=_clean(url.path)).geturl()}


def _clean(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))
