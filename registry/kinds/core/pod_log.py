"""`pods/log`: no container really runs, so a log holds what a test has put there."""

from collections.abc import Mapping
from typing import NamedTuple

from ....storage.log import Log
from ....storage.record import Change, key_of
from ...gocompat.text import quote
from ...gocompat.times import format_microtime, parse_time
from ...helpers.containers import STATUS_LISTS
from ...meta import errors
from ...meta.clock import Clock
from ...meta.field import Errors, Path, forbidden, invalid
from ...meta.objects import Object, Qualified, dig
from ...meta.rules import non_negative
from ...rest.handler import Handler, Scope
from ...rest.informer import InformerFactory
from ...rest.options import flag, integer
from ...rest.request import Reply, Request
from ...rest.resources import store_of
from .pod_streams import choose_container


class Written(NamedTuple):
    text: str
    time: float


class PodLogs:
    def __init__(self, informer: InformerFactory, log: Log, clock: Clock) -> None:
        self._informer = informer
        self._clock = clock
        self._logs: dict[str, dict[str, Written]] = {}
        log.listen("pods", self._forget_if_gone)

    def set(self, namespace: str, name: str, text: str, container: str = "") -> None:
        """Of one container, or else of all that the pod has."""
        pod = self._informer("pods").get(namespace, name)
        if pod is None:
            raise errors.not_found(Qualified("", "pods"), name)
        key, written = key_of(namespace, name), Written(text, self._clock.now())
        if container:
            self._logs.setdefault(key, {})[choose_container(pod, container)] = written
        else:
            self._logs[key] = {"": written}

    def get(self, key: str, container: str) -> Written | None:
        logs = self._logs.get(key, {})
        return logs.get(container) or logs.get("")

    def _forget_if_gone(self, change: Change) -> None:
        if change.after is None:
            self._logs.pop(change.key, None)


class _Options(NamedTuple):
    tail_lines: int | None
    limit_bytes: int | None
    since_seconds: int | None
    since_time: float | None
    timestamps: bool
    previous: bool

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "_Options":
        try:
            since = parse_time(query["sinceTime"]) if query.get("sinceTime") else None
        except ValueError as error:
            raise errors.bad_request(str(error)) from None
        tail, limit, seconds = (integer(query, name) for name in ("tailLines", "limitBytes", "sinceSeconds"))
        return cls(tail, limit, seconds, since, bool(flag(query, "timestamps")), bool(flag(query, "previous")))

    def validate(self) -> Errors:
        yield from non_negative(self.tail_lines, Path("tailLines"))
        if self.limit_bytes is not None and self.limit_bytes < 1:
            yield invalid(Path("limitBytes"), self.limit_bytes, "must be greater than 0")
        if self.since_seconds is not None and self.since_time is not None:
            yield forbidden(Path(""), "at most one of `sinceTime` or `sinceSeconds` may be specified")
        elif self.since_seconds is not None and self.since_seconds < 1:
            yield invalid(Path("sinceSeconds"), self.since_seconds, "must be greater than 0")

    def excerpt(self, written: Written, now: float) -> str:
        if written.time < (now - self.since_seconds if self.since_seconds else self.since_time or 0):
            return ""
        *whole, rest = written.text.split("\n")
        lines = [f"{line}\n" for line in whole] + ([rest] if rest else [])
        if self.tail_lines is not None:
            lines = lines[max(len(lines) - self.tail_lines, 0) :]
        stamp = f"{format_microtime(written.time)[:-1]}000Z " if self.timestamps else ""
        return "".join(stamp + line for line in lines).encode()[: self.limit_bytes].decode(errors="ignore")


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
        written = self.pod_logs.get(request.key, container)
        if written is None and "nodeName" not in pod["spec"]:
            return Reply(code=204)
        _check_has_run(pod, container, previous=options.previous, has_text=written is not None)
        return Reply(text=options.excerpt(written, self.clock.now()) if written else "")


def _check_has_run(pod: Object, container: str, *, previous: bool, has_text: bool) -> None:
    """The kubelet's refusals."""
    reports = (report for field in STATUS_LISTS for report in pod["status"].get(field, ()))
    report = next((report for report in reports if report["name"] == container), None)
    subject = f"container {quote(container)} in pod {quote(pod['metadata']['name'])}"
    if dig(report, "lastState", "terminated"):
        return
    if previous:
        raise errors.bad_request(f"previous terminated {subject} not found")
    if not has_text and (reason := dig(report, "state", "waiting", "reason")):
        said = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
        raise errors.bad_request(f"{subject} is waiting to start: {said.get(reason, reason)}")
