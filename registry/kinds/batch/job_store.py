"""Where storing and deleting a Job differ from the generic store."""

from ....storage.record import Record
from ...meta.objects import Object, labels_of
from ...rest.handler import Scope
from ...rest.listing import ListOptions, Page
from ...rest.request import Reply, Request
from ...rest.store import Store
from ...rest.strategy import Strategy

_PODS_STAY = (
    "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background to remove them "
    "or set propagationPolicy=Orphan to suppress this warning"
)


class JobStore(Store):
    """The real server stores a Job that came without any labels as it came, and shows the generated ones on each read.

    So the first update of such a Job is a write, even if it changes nothing.
    """

    def __init__(self, scope: Scope, strategy: Strategy) -> None:
        super().__init__(scope, strategy)
        self._unlabelled: dict[str, int] = {}  # the revision at which each was created

    async def commit(self, request: Request, obj: Object, record: Record | None, old: Object | None = None) -> Reply:
        unlabelled = record is None and not labels_of(obj) and not obj["spec"]["manualSelector"]
        reply = await super().commit(request, obj, record, old)
        if unlabelled and reply.record:
            self._unlabelled[reply.record.key] = reply.record.revision
        return reply

    def holds_already(self, record: Record, data: bytes) -> bool:
        return self._unlabelled.pop(record.key, None) != record.revision and super().holds_already(record, data)

    async def remove(self, request: Request, record: Record) -> None:
        self._unlabelled.pop(record.key, None)
        await super().remove(request, record)

    async def delete(self, request: Request) -> Reply:
        if not request.collective:
            _warn_of_orphans(request)
        return await super().delete(request)

    async def delete_collection(self, request: Request, options: ListOptions) -> Page:
        _warn_of_orphans(request)
        return await super().delete_collection(request, options)


def _warn_of_orphans(request: Request) -> None:
    if request.options.get("propagationPolicy") is None and request.options.get("orphanDependents") is None:
        request.warnings.append(_PODS_STAY)
