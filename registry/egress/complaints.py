"""What client-go makes of an answer that is no success."""

from contextlib import suppress

from ..gocompat.text import quote
from ..meta.objects import dig
from ..schema.errors import DecodeError
from ..schema.json_text import parse_json
from .dialer import Answer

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


def complaint(answer: Answer, request: str = "") -> str:
    """`request` is such as `get pods.metrics.k8s.io`, if it was for a resource."""
    with suppress(DecodeError):
        status = parse_json(answer.body)
        if dig(status, "kind") == "Status" and status.get("status") == "Failure":
            return str(status.get("message", ""))
    return f"{_meaning(answer)} ({request})" if request else _meaning(answer)


def _meaning(answer: Answer) -> str:
    code, body, content_type = answer
    is_text = not content_type or content_type.startswith("text/")
    text = body[:_SHOWN_BYTES].decode(errors="replace").strip() if is_text else "unknown"
    if code in (403, 406, 415):
        return text
    if code >= 500 and code not in _MEANINGS:
        return f"an error on the server ({quote(text)}) has prevented the request from succeeding"
    return _MEANINGS.get(code, f"the server responded with the status code {code} but did not return more information")
