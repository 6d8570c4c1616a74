"""Field selectors on a resource with a conversion webhook. The log's index knows an object only as it is stored."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from ...storage.log import Log
from ...storage.record import Change, Record
from ..meta.selectors import Selector
from ..rest.listing import ListOptions, Page, Selection, requested_revision
from ..rest.request import Request
from ..rest.watch import Event, Watch
from .store import CustomStore

_INDEXED = ("metadata.name", "metadata.namespace")
Sieve = Callable[[list[Record]], Awaitable[set[int]]]  # the revisions of those that are selected


class ConvertedStore(CustomStore):
    async def list(self, request: Request, options: ListOptions) -> Page:
        """A page may be shorter than its limit, and still not be the last."""
        options, sieve = self._split(options)
        page = await super().list(request, options)
        if sieve:
            selected = await sieve(page.records)
            page.records = [record for record in page.records if record.revision in selected]
            page.metadata.pop("remainingItemCount", None)
        return page

    async def watch(self, request: Request, options: ListOptions) -> Watch:
        options, sieve = self._split(options)
        if not sieve:
            return await super().watch(request, options)
        return _SiftedWatch(self.log, self._selection(request, options), options, sieve)

    def _split(self, options: ListOptions) -> tuple[ListOptions, Sieve | None]:
        """What the index can select, and what is left for the converted objects."""
        terms = options.fields.requirements
        if not (late := tuple(term for term in terms if self.strategy.field_label(term.key) not in _INDEXED)):
            return options, None
        early = Selector(tuple(term for term in terms if term not in late), absent="")
        return replace(options, fields=early), partial(_sift, self, Selector(late, absent=""))


async def _sift(store: CustomStore, selector: Selector, records: list[Record]) -> set[int]:
    pairs = zip(records, await store.resource.load(records), strict=True)
    return {record.revision for record, obj in pairs if selector.matches(store.strategy.selectable_fields(obj))}


class _SiftedWatch(Watch):
    def __init__(self, log: Log, selection: Selection, options: ListOptions, sieve: Sieve) -> None:
        self._sieve = sieve
        self._replaced: dict[int, Record] = {}  # by the revision of each MODIFIED that is waiting
        super().__init__(log, selection, options, requested_revision(options.resource_version, watch=True))

    def _event(self, change: Change) -> Event | None:
        if (event := super()._event(change)) and event.type == "MODIFIED" and change.before:
            self._replaced[change.revision] = change.before
        return event

    async def take(self) -> list[Event]:
        self.deliver = None
        while events := await super().take():
            replaced, self._replaced = self._replaced, {}
            selected = await self._sieve([*(event.record for event in events if event.record), *replaced.values()])
            if sifted := [found for event in events if (found := _sifted(event, replaced, selected))]:
                return sifted
        return []


def _sifted(event: Event, replaced: dict[int, Record], selected: set[int]) -> Event | None:
    is_selected = event.record is None or event.record.revision in selected
    if event.type != "MODIFIED":
        return event if is_selected else None
    before = replaced[event.revision]
    if before.revision in selected:
        return event if is_selected else Event("DELETED", event.revision, before)
    return Event("ADDED", event.revision, event.record) if is_selected else None
