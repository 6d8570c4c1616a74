"""The way to a cluster's trace. None of `trace/` is imported until something is recorded or written."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from ..registry.assembly import Registry
from .control.request_log import LoggedRequest, RequestLog
from .credentials import Credentials
from .target import Target
from .transport.messages import HttpRequest, Response

if TYPE_CHECKING:
    from .trace.capture import Capture
    from .trace.journal import Journal
    from .trace.recorder import Recorder

_LONGEST_AGENT = 60


class Tracing:
    def __init__(self, registry: Registry, requests: RequestLog, credentials: Credentials) -> None:
        self.recorder: Recorder | None = None
        self._registry = registry
        self._requests = requests
        self._credentials = credentials
        self._ready_at = registry.log.revision  # what the start has written is not part of the story

    def record(self) -> "Recorder":
        """From now on. What came before is recalled as far as it can be."""
        from .trace.recorder import Recorder

        self.recorder = self.recorder or Recorder(self._registry, self._recalled())
        return self.recorder

    def note_request(self, entry: LoggedRequest, http: HttpRequest) -> None:
        entry.agent = http.headers.get("User-Agent", "")[:_LONGEST_AGENT]
        entry.first_revision = self._registry.log.revision
        if self.recorder:
            self.recorder.note_request(entry)

    def capture(self, since: int = 0) -> "Capture":
        """`since` is the length that the recorder's journal had when the part of interest began."""
        from .trace.capture import capture

        journal = self.recorder.up_to_date() if self.recorder else self._recalled()
        return capture(self._registry, journal, since, self._credentials.users)

    async def serve(self, target: Target, name: str, control: Callable[[], Awaitable[Response]]) -> Response:
        """The control `trace`, or else another, which is recorded as a call."""
        if name == "trace":
            from .trace.routes import serve_trace

            return await serve_trace(target, self.record, self.capture)
        if self.recorder is None:
            return await control()
        from .trace.wording import control_text

        text = control_text(name, b"" if name == "restore" else await target.body())
        return await self.recorder.run_call(text, "the command line", control)

    def _recalled(self) -> "Journal":
        from .trace.recall import recall

        return recall(self._registry, self._requests, self._ready_at)
