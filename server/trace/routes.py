"""`POST /kubesim/trace`, for `kubesim trace` and `kubesim ui`. It answers with the document of the page."""

import asyncio
from collections.abc import Callable

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from ...registry.meta import errors
from ..control.rules import explain
from ..responses import encoded_response
from ..target import Target
from ..transport.messages import Response
from .capture import Capture
from .recorder import Recorder
from .story import tell


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str = ""
    show_secrets: bool = False
    live: bool = False  # start recording, and mark the document
    known: str = ""  # the mark of the document that the caller has; the answer is null if it is still good


async def serve_trace(target: Target, record: Callable[[], Recorder], capture: Callable[[], Capture]) -> Response:
    if target.http.method != "POST":
        raise errors.method_not_allowed()
    try:
        asked = _Arguments.model_validate_json(await target.body() or b"{}")
    except ValidationError as error:
        raise errors.bad_request(explain(error)) from None
    if asked.live:
        record()
    captured = capture()
    mark = _mark_of(captured) if asked.live else None
    if mark == asked.known:
        return encoded_response(b"null")
    document = await asyncio.to_thread(tell, captured, asked.title, show_secrets=asked.show_secrets)
    return encoded_response(orjson.dumps(document | {"mark": mark}))


def _mark_of(captured: Capture) -> str:
    """It changes with a new step, with the answer to a request or a call, and with a log."""
    answers = tuple(getattr(entry, "status", 0) or getattr(entry, "failure", "") for entry in captured.entries)
    return str(hash((captured.first_number, answers, *map(tuple, captured.logs.values()))))
