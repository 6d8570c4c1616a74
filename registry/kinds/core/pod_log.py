"""`pods/log`: the output of one run of a container, as the options cut it."""

import io
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from typing import NamedTuple

from ...gocompat.text import quote
from ...gocompat.times import format_microtime, parse_time
from ...meta import errors
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, Qualified, dig
from ...meta.rules import non_negative
from ...rest.handler import Handler, Scope
from ...rest.options import flag, integer
from ...rest.request import Reply, Request
from ...rest.resources import store_of
from .container_logs import Chunk, PodLogs, RunLog, last_lines, report_of
from .pod_streams import choose_container

_WAITING = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}


class _Options(NamedTuple):
    tail_lines: int | None
    limit_bytes: int | None
    since_seconds: int | None
    since_time: float | None
    timestamps: bool
    previous: bool
    follow: bool

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "_Options":
        try:
            since = parse_time(query["sinceTime"]) if query.get("sinceTime") else None
        except ValueError as error:
            raise errors.bad_request(str(error)) from None
        tail, limit, seconds = (integer(query, name) for name in ("tailLines", "limitBytes", "sinceSeconds"))
        return cls(
            tail, limit, seconds, since, *(bool(flag(query, name)) for name in ("timestamps", "previous", "follow"))
        )

    def validate(self) -> Errors:
        yield from non_negative(self.tail_lines, Path("tailLines"))
        if self.limit_bytes is not None and self.limit_bytes < 1:
            yield invalid(Path("limitBytes"), self.limit_bytes, "must be greater than 0")
        if self.since_seconds is not None and self.since_time is not None:
            yield forbidden(Path(""), "at most one of `sinceTime` or `sinceSeconds` may be specified")
        elif self.since_seconds is not None and self.since_seconds < 1:
            yield invalid(Path("sinceSeconds"), self.since_seconds, "must be greater than 0")


class _Excerpt:
    """Takes a log's chunks in order. A line has the time at which it was begun."""

    def __init__(self, options: _Options, now: float) -> None:
        self.room = options.limit_bytes  # None if there is no limit
        self._timestamps = options.timestamps
        self._since = now - options.since_seconds if options.since_seconds else options.since_time or 0
        self._in_line, self._shows_line = False, True

    def cut(self, chunks: list[Chunk]) -> bytes:
        data = b"".join(piece for chunk in chunks for piece in self._pieces(chunk))[: self.room]
        if self.room is not None:
            self.room -= len(data)
        return data

    def _pieces(self, chunk: Chunk) -> Iterator[bytes]:
        if not self._timestamps and not self._since:
            yield chunk.data
            return
        stamp = f"{format_microtime(chunk.time)[:-1]}000Z ".encode() if self._timestamps else b""
        for line in io.BytesIO(chunk.data):
            if not self._in_line:
                self._shows_line = chunk.time >= self._since
            if self._shows_line:
                yield line if self._in_line else stamp + line
            self._in_line = not line.endswith(b"\n")


class LogHandler(Handler):
    def __init__(self, scope: Scope, *, pod_logs: PodLogs) -> None:
        super().__init__(scope)
        self.pod_logs = pod_logs

    async def get(self, request: Request) -> Reply:
        options = _Options.of(request.query)
        faults = list(options.validate())
        if "stream" in request.query:  # its feature is off
            faults.append(forbidden(Path("stream"), "may not be specified"))
        errors.refuse_invalid(Qualified("", "PodLogOptions"), request.name, faults)
        pod = await store_of(self.resource).read(store_of(self.resource).record(request))
        container = choose_container(pod, request.query.get("container"))
        report = report_of(pod, container)
        count = _run_number(report, previous=options.previous)
        log = self.pod_logs.run(pod, container, count)
        if not log.written and "nodeName" not in pod["spec"]:
            return Reply(code=204)
        _check_has_run(pod, container, previous=options.previous, has_text=bool(log.written))
        return Reply(stream=self._stream(log, options, lambda: self._is_running(pod, container, count)))

    async def _stream(self, log: RunLog, options: _Options, is_running: Callable[[], bool]) -> AsyncIterator[bytes]:
        excerpt = _Excerpt(options, self.clock.now())
        chunks = log.after(0) if options.tail_lines is None else last_lines(log.after(0), options.tail_lines)
        while True:
            position = log.written
            if data := excerpt.cut(chunks):
                yield data
            if not options.follow or excerpt.room == 0:
                return
            while log.written == position:
                if not is_running():
                    return
                log.changed.clear()
                await log.changed.wait()
            chunks = log.after(position)

    def _is_running(self, pod: Object, container: str, restart_count: int) -> bool:
        current = self.pod_logs.current(pod)
        report = report_of(current, container) if current else {}
        return "running" in report.get("state", ()) and report.get("restartCount", 0) == restart_count


def _run_number(report: Object, *, previous: bool) -> int:
    """While a container waits to be restarted, its latest run is also the previous one."""
    count: int = report.get("restartCount", 0)
    return max(count - 1, 0) if previous and "waiting" not in report.get("state", ()) else count


def _check_has_run(pod: Object, container: str, *, previous: bool, has_text: bool) -> None:
    """The kubelet's refusals."""
    report = report_of(pod, container)
    subject = f"container {quote(container)} in pod {quote(pod['metadata']['name'])}"
    if dig(report, "lastState", "terminated"):
        return
    if previous:
        raise errors.bad_request(f"previous terminated {subject} not found")
    if not has_text and (reason := dig(report, "state", "waiting", "reason")):
        raise errors.bad_request(f"{subject} is waiting to start: {_WAITING.get(reason, reason)}")
