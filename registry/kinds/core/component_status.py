"""ComponentStatus. Nothing is stored or probed: the components are this process, which is answering."""

from typing import Any

from ...meta import errors
from ...meta.objects import Object, Qualified
from ...rest.handler import Handler
from ...rest.listing import ListOptions, Page
from ...rest.printers import NAME, Column
from ...rest.request import Reply, Request

_COMPONENTS = ("controller-manager", "etcd-0", "scheduler")


class ComponentStatusHandler(Handler):
    columns = (NAME, *map(Column, ("Status", "Message", "Error")))

    async def get(self, request: Request) -> Reply:
        if request.name not in _COMPONENTS:
            raise errors.not_found(Qualified("", "componentstatus"), request.name)
        return Reply(obj=_healthy(request.name))

    async def list(self, request: Request, options: ListOptions) -> Page:
        for term in options.fields.requirements:
            self.kind_strategy.field_label(term.key)
        chosen = (name for name in _COMPONENTS if options.fields.matches({"metadata.name": name}))
        return Page(objects=[_healthy(name) for name in chosen if options.labels.matches({})])

    def cells(self, obj: Object, now: float) -> Any:
        return [obj["metadata"]["name"], "Healthy", obj["conditions"][0]["message"], ""]


def _healthy(name: str) -> Object:
    conditions = [{"type": "Healthy", "status": "True", "message": "ok"}]
    return {"kind": "ComponentStatus", "apiVersion": "v1", "metadata": {"name": name}, "conditions": conditions}


ENDPOINTS = {"": ComponentStatusHandler}
