"""What containers have logged, in memory: the last two runs of each, and of a run no more than its end."""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from ....storage.record import key_of
from ...helpers.containers import STATUS_LISTS, all_containers
from ...meta import errors
from ...meta.clock import Clock
from ...meta.objects import Object, Qualified
from ...rest.informer import InformerFactory
from .pod_streams import choose_container

MAX_BYTES = 10 * 2**20  # where a kubelet rotates a log
_MAX_WRITES = 2**17


class Chunk(NamedTuple):
    time: float
    data: bytes


class RunLog:
    """One run's output. Past its limits, the oldest is dropped."""

    def __init__(self, clock: Clock, first: Chunk | None = None) -> None:
        self.changed = asyncio.Event()  # also set when its pod changes
        self.written = 0  # chunks, including those that were dropped
        self._clock = clock
        self._chunks: deque[Chunk] = deque()
        self._size = 0
        if first:
            self._add(first)

    def write(self, data: bytes) -> None:
        self._add(Chunk(self._clock.now(), data[-MAX_BYTES:]))

    async def stdout(self, data: bytes) -> None:
        self.write(data)

    stderr = stdout

    def replace(self, chunk: Chunk) -> None:
        self._chunks.clear()
        self._size = 0
        self._add(chunk)

    def after(self, position: int) -> list[Chunk]:
        """What has come since `written` had this value, and is still kept."""
        return list(islice(reversed(self._chunks), self.written - position))[::-1]

    def tail(self, lines: int, max_bytes: int) -> str:
        data = b"".join(chunk.data for chunk in last_lines(self.after(0), lines))
        return data[-max_bytes:].decode(errors="replace")

    def _add(self, chunk: Chunk) -> None:
        self._chunks.append(chunk)
        self._size += len(chunk.data)
        self.written += 1
        while self._size > MAX_BYTES or len(self._chunks) > _MAX_WRITES:
            self._size -= len(self._chunks.popleft().data)
        self.changed.set()


def last_lines(chunks: list[Chunk], count: int) -> list[Chunk]:
    """A last line counts though it has no end yet."""
    kept: list[Chunk] = []
    for time, data in reversed([chunk for chunk in chunks if chunk.data] if count else []):
        end = len(data) if kept else len(data) - 1
        while (end := data.rfind(b"\n", 0, end)) >= 0:
            if not (count := count - 1):
                return [Chunk(time, data[end + 1 :]), *reversed(kept)]
        kept.append(Chunk(time, data))
    return kept[::-1]


def report_of(pod: Object, container: str) -> Object:
    reports = (report for field in STATUS_LISTS for report in pod["status"].get(field, ()))
    return next((report for report in reports if report["name"] == container), {})


class _ContainerLogs:
    def __init__(self) -> None:
        self.opening: Chunk | None = None  # what a test has set, with which every run's log begins
        self.runs: dict[int, RunLog] = {}


class PodLogs:
    def __init__(self, informer: InformerFactory, clock: Clock) -> None:
        self._pods = informer("pods")
        self._clock = clock
        self._logs: dict[str, dict[str, _ContainerLogs]] = {}  # by uid and container
        self._pods.observers.append(self._pod_changed)
        self.before_forgetting: list[Callable[[str], None]] = []  # called with the uid of a pod that has gone

    def uids(self) -> list[str]:
        return list(self._logs)

    def runs_of(self, uid: str) -> list[tuple[str, int, RunLog]]:
        """Each with its container and its number. What was set for a container that never ran counts as a run."""
        return [
            (container, number, run)
            for container, logs in self._logs[uid].items()
            for number, run in (logs.runs or {0: RunLog(self._clock, logs.opening)}).items()
        ]

    def run(self, pod: Object, container: str, restart_count: int) -> RunLog:
        logs = self._of(pod, container)
        if restart_count not in logs.runs:
            logs.runs = {count: run for count, run in logs.runs.items() if count >= restart_count - 1}
            logs.runs[restart_count] = RunLog(self._clock, logs.opening)
        return logs.runs[restart_count]

    def current(self, pod: Object) -> Object | None:
        """The same pod as it is now, unless it has gone."""
        meta = pod["metadata"]
        found = self._pods.objects.get(key_of(meta["namespace"], meta["name"]))
        return found if found and found["metadata"]["uid"] == meta["uid"] else None

    def set(self, namespace: str, name: str, text: str, container: str = "") -> None:
        """Of one container, or else of all that the pod has."""
        pod, chunk = self._pod(namespace, name), Chunk(self._clock.now(), _encoded(text))
        every = [found["name"] for found in all_containers(pod["spec"])]
        for chosen in [choose_container(pod, container)] if container else every:
            logs = self._of(pod, chosen)
            logs.opening = chunk
            for run in logs.runs.values():
                run.replace(chunk)

    def append(self, namespace: str, name: str, text: str, container: str = "") -> None:
        """To the container's latest run."""
        pod = self._pod(namespace, name)
        container = choose_container(pod, container)
        self.run(pod, container, report_of(pod, container).get("restartCount", 0)).write(_encoded(text))

    def _pod(self, namespace: str, name: str) -> Object:
        if pod := self._pods.get(namespace, name):
            return pod
        raise errors.not_found(Qualified("", "pods"), name)

    def _of(self, pod: Object, container: str) -> _ContainerLogs:
        kept = self._logs.setdefault(pod["metadata"]["uid"], {}) if self.current(pod) else {}
        return kept.setdefault(container, _ContainerLogs())

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if old and (kept := self._logs.get(old["metadata"]["uid"])):
            for logs in kept.values():
                for run in logs.runs.values():
                    run.changed.set()
            if not self.current(old):
                for observer in self.before_forgetting:
                    observer(old["metadata"]["uid"])
                del self._logs[old["metadata"]["uid"]]


def _encoded(text: str) -> bytes:
    if len(data := text.encode(errors="replace")) > MAX_BYTES:
        raise errors.too_large(f"a log holds at most {MAX_BYTES} bytes")
    return data
