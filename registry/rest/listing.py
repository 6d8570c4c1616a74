"""Lists: which records a request selects, in pages that all show one revision."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ...storage.errors import Compacted
from ...storage.log import Log
from ...storage.record import Record, key_of
from ..gocompat.text import quote
from ..meta import errors
from ..meta.field import Errors, Path, forbidden, invalid, not_supported
from ..meta.objects import Object
from ..meta.selectors import EVERYTHING, Requirement, Selector
from .continue_token import Position, TokenExpired, read_token

_MATCH = Path("resourceVersionMatch")


@dataclass(slots=True)
class ListOptions:
    labels: Selector = EVERYTHING
    fields: Selector = EVERYTHING
    resource_version: str = ""
    match: str = ""
    limit: int = 0
    continue_token: str = ""
    watch: bool = False
    initial_events: bool | None = None
    bookmarks: bool = False
    timeout: int = 0
    watch_list: bool = True  # whether that feature is on

    def validate(self) -> Errors:
        return self._validate_watch() if self.watch else self._validate_list()

    def _validate_list(self) -> Errors:
        if self.match:
            if not self.resource_version:
                yield forbidden(_MATCH, "resourceVersionMatch is forbidden unless resourceVersion is provided")
            if self.continue_token:
                yield forbidden(_MATCH, "resourceVersionMatch is forbidden when continue is provided")
            if self.match not in ("Exact", "NotOlderThan"):
                yield not_supported(_MATCH, self.match, ("Exact", "NotOlderThan", ""))
            if (self.match, self.resource_version) == ("Exact", "0"):
                yield forbidden(_MATCH, 'resourceVersionMatch "exact" is forbidden for resourceVersion "0"')
        if self.initial_events is not None:
            yield forbidden(Path("sendInitialEvents"), "sendInitialEvents is forbidden for list")

    def _validate_watch(self) -> Errors:
        if self.initial_events is not None and self.match != "NotOlderThan":
            yield forbidden(_MATCH, "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan")
        if self.initial_events is not None and not self.watch_list:
            why = "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled"
            yield forbidden(Path("sendInitialEvents"), why)
        if self.match:
            if self.initial_events is None:
                yield forbidden(
                    _MATCH, "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided"
                )
            if self.match != "NotOlderThan":
                yield not_supported(_MATCH, self.match, ("NotOlderThan",))
        match_is_implied = self.watch_list and self.initial_events is None and self.resource_version in ("", "0")
        if self.continue_token and (self.match or match_is_implied):
            yield forbidden(_MATCH, "resourceVersionMatch is forbidden when continue is provided")


@dataclass(slots=True)
class Page:
    """Stored records or, from a handler that stores nothing, objects."""

    records: list[Record] = field(default_factory=list)
    objects: list[Object] | None = None
    metadata: Object = field(default_factory=dict)


class Selection:
    """The records of one resource that have the wanted namespace, labels and fields."""

    def __init__(self, resource: str, namespace: str, labels: Selector, fields: Selector) -> None:
        self.resource = resource
        self.namespace = namespace
        self.filters = bool(labels or fields)
        self._labels = labels
        self._fields = fields
        self.prefix = key_of(namespace, "")

    def holds(self, record: Record) -> bool:
        if not record.key.startswith(self.prefix):
            return False
        return not self.filters or (self._labels.matches(record.labels) and self._fields.matches(record.fields))

    def records(self, log: Log, revision: int, start: str = "") -> Iterator[Record]:
        fields = self._fields.exact() | ({"metadata.namespace": self.namespace} if self.namespace else {})
        found = log.candidates(self.resource, self._labels.exact(), fields, start, revision)
        return filter(self.holds, found) if self.filters or revision < log.revision else found


def named(name: str) -> Selector:
    return Selector((Requirement("metadata.name", "=", (name,)),), absent="")


def parse_revision(text: str) -> int:
    """0 for none. Raises ValueError with Go's words."""
    if not text:
        return 0
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"strconv.ParseUint: parsing {quote(text)}: invalid syntax")
    if len(text) > 20 or int(text) >= 2**64:
        raise ValueError(f"strconv.ParseUint: parsing {quote(text)}: value out of range")
    return int(text)


def requested_revision(text: str, *, watch: bool = False) -> int:
    try:
        return parse_revision(text)
    except ValueError as error:
        why = str(invalid(Path("resourceVersion"), text, str(error)))
        raise (errors.unclassified(why) if watch else errors.bad_request(f"invalid resource version: {why}")) from None


def refuse_future(log: Log, revision: int) -> None:
    if revision > log.revision:
        cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
        message = f"Too large resource version: {revision}, current: {log.revision}"
        raise errors.timeout(message, causes=[cause], retryAfterSeconds=1)


def read_page(log: Log, selection: Selection, options: ListOptions, newest_expired: int) -> Page:
    revision, start = _position(log, options)
    try:
        if revision <= newest_expired:
            raise Compacted(newest_expired)
        found = selection.records(log, revision, start and selection.prefix + start)
    except Compacted:
        if options.continue_token:
            raise TokenExpired(start) from None
        raise errors.expired("The resourceVersion for the provided list is too old.") from None
    page = Page(list(islice(found, options.limit) if options.limit > 0 else found))
    page.metadata["resourceVersion"] = str(revision)
    if options.limit > 0 and len(page.records) == options.limit:
        # Like the real server, it counts what is left without filtering it, and may end with an empty page.
        rest = Selection(selection.resource, selection.namespace, EVERYTHING, EVERYTHING)
        following = page.records[-1].key + "\0"
        remaining = sum(1 for _ in islice(rest.records(log, revision, following), 1 if selection.filters else None))
        if remaining and not _names_one(options):
            page.metadata["continue"] = Position(revision, following.removeprefix(selection.prefix)).token
            if not selection.filters:
                page.metadata["remainingItemCount"] = remaining
    return page


def _names_one(options: ListOptions) -> bool:
    return "metadata.name" in options.fields.exact()


def _position(log: Log, options: ListOptions) -> Position:
    if options.continue_token:
        wanted, start = read_token(options.continue_token)
        if options.resource_version not in ("", "0"):
            raise errors.bad_request("specifying resource version is not allowed when using continue")
        refuse_future(log, wanted)
        return Position(wanted if wanted > 0 else log.revision, start)
    wanted = requested_revision(options.resource_version)
    refuse_future(log, wanted)
    exact = options.match == "Exact" or (not options.match and options.limit > 0)
    return Position(wanted if exact and wanted else log.revision)
