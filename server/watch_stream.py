"""A watch as an HTTP stream of JSON lines."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from contextvars import ContextVar

from aiohttp import HttpVersion11, web

from ..registry.gocompat.text import dump_json
from ..registry.meta.errors import ApiError
from ..registry.meta.objects import Object
from ..registry.rest.listing import ListOptions
from ..registry.rest.request import Request
from ..registry.rest.watch import Event, Watch
from .negotiation import JSON, TABLE, Form
from .responses import warning_headers
from .transport.messages import AnyResponse, HttpRequest
from .views import bookmark_table, view

BOOKMARK_SECONDS = 60
_UNSENT_BYTES = 64 * 1024  # past this, events queue in the watch, which drops a reader that stays behind
_EVENTS_PER_WRITE = 64
_LAG: ContextVar[float] = ContextVar("lag", default=0)


async def lagging(seconds: float, serve: Callable[[], Awaitable[AnyResponse]]) -> AnyResponse:
    """Serve a watch whose events are each at least so late."""
    token = _LAG.set(seconds)
    try:
        return await serve()
    finally:
        _LAG.reset(token)


class WatchStream:
    def __init__(self, http: HttpRequest, request: Request, watch: Watch, form: Form, due: "list[WatchStream]") -> None:
        """`due` is shared by all streams, and holds those that have chunks to send."""
        self.watch = watch
        self.request = request
        self._http, self._transport = http.for_streaming(), http.transport
        self._form = form
        self._due = due
        self._resource = request.endpoint.resource
        self._sent_columns = False
        self._chunks: list[bytes] = []

    async def serve(self, options: ListOptions) -> web.StreamResponse:
        with ExitStack() as cleanup:
            cleanup.callback(self.watch.end)
            self._set_timers(options, cleanup)
            self.watch.on_overflow = self._transport.abort
            return await self._respond()

    async def _respond(self) -> web.StreamResponse:
        response = web.StreamResponse(headers=[("Content-Type", JSON), *warning_headers(self.request.warnings)])
        await response.prepare(self._http)
        direct = self._send_directly if not self._form.kind and self._http.version == HttpVersion11 else None
        await self._pump(lambda lines: response.write(b"".join(lines)), direct)
        return response

    def _set_timers(self, options: ListOptions, cleanup: ExitStack) -> None:
        loop = asyncio.get_running_loop()
        if options.timeout > 0:
            cleanup.callback(loop.call_later(min(options.timeout, 2**31), self.watch.end).cancel)

        if options.bookmarks:
            cleanup.callback(loop.create_task(self._send_bookmarks()).cancel)

    async def _send_bookmarks(self) -> None:
        while True:
            await asyncio.sleep(BOOKMARK_SECONDS)
            self.watch.bookmark()

    async def _pump(
        self, send: Callable[[list[bytes]], Awaitable[None]], direct: Callable[[Event], bool] | None = None
    ) -> None:
        lag = _LAG.get()
        try:
            while True:
                keeps_up = not lag and self._transport.get_write_buffer_size() <= _UNSENT_BYTES
                self.watch.deliver = direct if keeps_up else None
                events = await self.watch.take()
                self.watch.deliver = None
                self._send_chunks()
                if not events:
                    break
                if lag:
                    await asyncio.sleep(lag)
                for start in range(0, len(events), _EVENTS_PER_WRITE):
                    await send([await self._line(event) for event in events[start : start + _EVENTS_PER_WRITE]])
            error = self.watch.error
        except ApiError as failure:
            error = failure
        if error:
            await send([_line("ERROR", dump_json(error.status))])

    def _send_directly(self, event: Event) -> bool:
        """The fast way for a reader that keeps up: one shared chunk, straight to the socket, waking no task."""
        chunk = event.encoded.get(self._resource)
        if chunk is None:
            if (data := self._as_stored(event)) is None:
                return False
            line = _line(event.type, data)
            chunk = event.encoded[self._resource] = b"%x\r\n%b\r\n" % (len(line), line)
        if not self._chunks:
            if not self._due:
                # Two turns of the loop later, so that the writer has its answer first and waits for no watcher.
                loop = asyncio.get_running_loop()
                loop.call_soon(loop.call_soon, self._send_all_due)
            self._due.append(self)
        self._chunks.append(chunk)
        return True

    def _send_all_due(self) -> None:
        streams = self._due.copy()
        self._due.clear()
        for stream in streams:
            stream._send_chunks()

    def _send_chunks(self) -> None:
        chunks, self._chunks = self._chunks, []
        self._transport.write(b"".join(chunks))
        if self._transport.get_write_buffer_size() > _UNSENT_BYTES:
            self.watch.deliver = None

    def _as_stored(self, event: Event) -> bytes | None:
        record, resource = event.record, self._resource
        if (
            record
            and record.revision == event.revision
            and resource.scheme.serves_as_stored(record, resource.api_version)
        ):
            return record.data
        return None

    async def _line(self, event: Event) -> bytes:
        if self._form.kind == TABLE:
            return _line(event.type, dump_json(await self._table(event)))
        shared_by = (self._resource, self._form)
        if shared_by not in event.encoded:
            data = None if self._form.kind else self._as_stored(event)
            data = data or dump_json(await view(self.request, await self._object(event), self._form))
            event.encoded[shared_by] = _line(event.type, data)
        return event.encoded[shared_by]

    async def _table(self, event: Event) -> Object:
        first, self._sent_columns = not self._sent_columns, True
        obj = await self._object(event)
        if event.record:
            return await view(self.request, obj, self._form, with_columns=first)
        return bookmark_table(self.request, obj, self._form, with_columns=first)

    async def _object(self, event: Event) -> Object:
        if event.record:
            (obj,) = await self._resource.load([event.record])
            obj["metadata"]["resourceVersion"] = str(event.revision)
            return obj
        blank = self.request.endpoint.codec.blank
        metadata: Object = {"resourceVersion": str(event.revision), **blank.get("metadata", {})}
        if event.ends_initial_events:
            metadata["annotations"] = {"k8s.io/initial-events-end": "true"}
            if not self._resource.features.since("1.34"):
                metadata["annotations"]["kubernetes.io/initial-events-list-blueprint"] = self._empty_list()
        return {**blank, "metadata": metadata}

    def _empty_list(self) -> str:
        empty: Object = {"kind": self._resource.list_kind, "apiVersion": self._resource.api_version}
        return b64encode(dump_json(empty | {"metadata": {}, "items": None}) + b"\n").decode()


def _line(event_type: str, obj: bytes) -> bytes:
    return b'{"type":"%b","object":%b}\n' % (event_type.encode(), obj)
