"""Gets, lists and watches of a stored resource. They are served from the log's index, and parse nothing."""

from dataclasses import replace

from ...storage.record import Record
from ..gocompat.text import quote
from ..meta import errors, names
from ..meta.objects import Object
from ..meta.selectors import Selector
from .handler import Handler, Scope
from .listing import ListOptions, Page, Selection, read_page, refuse_future, requested_revision
from .printers import Printer
from .request import Reply, Request
from .watch import Watch


class Reader(Handler):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._compactor = scope.backend.compactor
        self.scheme = self.resource.scheme
        self.hub = self.scheme.hub(self.resource.api_version)

    @property
    def printer(self) -> Printer:
        return self.kind_strategy

    def find(self, request: Request) -> Record | None:
        record = self.log.get(self.resource.storage, request.key)
        if record is None and (faults := names.path_segment(request.name)):
            raise errors.bad_request(f"Name parameter invalid: {quote(request.name)}: {';'.join(faults)}")
        return record

    def record(self, request: Request) -> Record:
        record = self.find(request)
        if record is None:
            raise errors.not_found(self.resource.qualified, request.name)
        return record

    async def read(self, record: Record) -> Object:
        """A fresh object, in the version that the strategy works on."""
        obj = self.scheme.read(record)
        return obj if obj["apiVersion"] == self.hub else (await self.scheme.convert_all([obj], self.hub))[0]

    async def get(self, request: Request) -> Reply:
        if version := request.query.get("resourceVersion"):
            refuse_future(self.log, requested_revision(version))
        return Reply(self.record(request))

    async def list(self, request: Request, options: ListOptions) -> Page:
        selection = self._selection(request, options)
        return read_page(self.log, selection, options, await self._compactor.newest_expired())

    async def watch(self, request: Request, options: ListOptions) -> Watch:
        selection = self._selection(request, options)
        return Watch(self.log, selection, options, requested_revision(options.resource_version, watch=True))

    def _selection(self, request: Request, options: ListOptions) -> Selection:
        fields, label = options.fields, self.kind_strategy.field_label
        if fields:
            fields = Selector(tuple(replace(term, key=label(term.key)) for term in fields.requirements), absent="")
        return Selection(self.resource.storage, request.namespace, options.labels, fields)
