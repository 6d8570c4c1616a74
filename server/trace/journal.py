"""What has happened, in order and within bounds. Entries refer to what the cluster made anyway, and parse nothing."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...storage.record import Change
from ..control.request_log import LoggedRequest

KEPT_ENTRIES = 50_000
KEPT_BYTES = 128 * 2**20


@dataclass(slots=True, eq=False)
class Call:
    """Of a method of the Cluster, or of a control from the command line."""

    time: float
    text: str
    place: str = ""  # the caller's file and line
    failure: str = ""  # the type of what it raised, or the reason of a refusal
    message: str = ""


class Mutation(NamedTuple):
    """What an admission plugin has made of an object."""

    plugin: str
    before: bytes
    after: bytes


@dataclass(slots=True, eq=False)
class Write:
    change: Change
    time: float | None = None  # None if it was not recorded, and so only its order is known
    cause: LoggedRequest | Call | None = None
    user: str = ""
    manager: str = ""
    subresource: str = ""
    mutations: Sequence[Mutation] = ()


class Refusal(NamedTuple):
    """Admission has turned a controller down."""

    request: LoggedRequest


class Jump(NamedTuple):
    time: float
    seconds: float


class Log(NamedTuple):
    """The end of what one run of a container has printed."""

    container: str
    run: int
    text: str
    shortened: bool


Entry = LoggedRequest | Call | Write | Refusal | Jump


class Journal:
    """The oldest entries make room for new ones, since the end is where a test has failed."""

    def __init__(self) -> None:
        self.entries: deque[Entry] = deque()
        self.length = 0  # with those that were dropped
        self.writes: dict[int, Write] = {}  # by revision
        self.logs: dict[str, list[Log]] = {}  # of pods that have gone, by uid
        self.gaps: set[str] = set()  # what else has been lost, in words
        self.is_recorded = False
        self._bytes = 0

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.length += 1
        if type(entry) is Write:
            self.writes[entry.change.revision] = entry
            self._bytes += _size(entry)
        while len(self.entries) > KEPT_ENTRIES or self._bytes > KEPT_BYTES:
            self._drop_oldest()

    def add_mutations(self, write: Write, mutations: Sequence[Mutation]) -> None:
        self._bytes -= _size(write)
        write.mutations = mutations
        self._bytes += _size(write)

    def _drop_oldest(self) -> None:
        if type(oldest := self.entries.popleft()) is Write:
            del self.writes[oldest.change.revision]
            self._bytes -= _size(oldest)


def _size(write: Write) -> int:
    record = write.change.after or write.change.before
    size = len(record.data) if record else 0
    return size + sum(len(mutation.after) for mutation in write.mutations) if write.mutations else size
