"""The /scale subresource: a view of an object's replica count, with the ownership of that one field."""

from typing import Any

from ..fieldmanager.scale import parent_entries, scale_entries
from ..meta import errors, names
from ..meta.field import Errors, Path
from ..meta.metadata import validate_metadata
from ..meta.objects import Object, Qualified, clone, dig
from ..meta.rules import non_negative
from ..meta.selectors import Selector, SelectorError
from .handler import Handler, Update
from .printers import AGE, Column, age
from .request import Reply, Request
from .resources import store_of

_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


class Scale(Handler):
    """For a kind with `spec.replicas`, `status.replicas` and a LabelSelector. Others override where they differ."""

    columns = (Column("Name"), Column("Desired", "integer"), Column("Available", "integer"), AGE)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [obj["metadata"]["name"], obj["spec"].get("replicas", 0), obj["status"]["replicas"], age(obj, now)]

    def replicas_paths(self) -> dict[str, tuple[str, ...]]:
        """Where the count is, in each version of the parent."""
        return {self.resource.api_version: ("spec", "replicas")}

    def desired(self, parent: Object) -> int:
        return dig(parent, *self.replicas_paths()[parent["apiVersion"]]) or 0

    def status(self, parent: Object) -> Object:
        try:
            selector = str(Selector.of(parent["spec"].get("selector") or {}))
        except SelectorError as error:
            raise errors.bad_request(str(error)) from None
        return {"replicas": parent["status"].get("replicas", 0), "selector": selector}

    def validate(self, scale: Object) -> Errors:
        yield from validate_metadata(scale["metadata"], names.dns_subdomain, namespaced=self.resource.namespaced)
        yield from non_negative(scale["spec"].get("replicas"), Path("spec", "replicas"))

    def view(self, parent: Object) -> Object:
        meta = {name: parent["metadata"].get(name) for name in _IDENTITY}
        scale = {"metadata": meta, "spec": {"replicas": self.desired(parent)}, "status": self.status(parent)}
        return self.endpoint.codec.shape(scale)

    async def get(self, request: Request) -> Reply:
        store = store_of(self.resource)
        return Reply(obj=self.view(await store.read(store.record(request))))

    async def update(self, request: Request, update: Update) -> Reply:
        async def make(old: Object | None) -> Object:
            if old is None:
                raise errors.not_found(self.resource.qualified, request.name)
            return await self.scaled(request, old, update)

        async def check(parent: Object, old: Object | None) -> None:
            await update.check(self.view(parent), old and self.view(old))

        store = store_of(self.resource)
        reply = await store.update(request, Update(make, check, update.uid))
        parent = await store.read(reply.record) if reply.record else reply.obj
        assert parent is not None
        return Reply(obj=self.view((await store.scheme.convert_all([parent], store.hub))[0]))

    async def scaled(self, request: Request, old: Object, update: Update) -> Object:
        paths, entries = self.replicas_paths(), old["metadata"].get("managedFields") or []
        before = self.view(old)
        if owners := scale_entries(entries, paths):
            before["metadata"]["managedFields"] = owners
        scale = await update.make(before)
        errors.refuse_invalid(Qualified("autoscaling", "Scale"), scale["metadata"]["name"], self.validate(scale))
        if (uid := scale["metadata"].get("uid")) and uid != (stored := old["metadata"]["uid"]):
            why = f"Precondition failed: UID in precondition: {uid}, UID in object meta: {stored}"
            where = Qualified(self.resource.group, f"{self.resource.plural}/scale")
            raise errors.conflict(where, old["metadata"]["name"], why)
        parent = holder = clone(old)
        *steps, last = paths[old["apiVersion"]]
        for step in steps:
            holder = holder.setdefault(step, {})
        holder[last] = scale["spec"].get("replicas", 0)
        meta = parent["metadata"]
        meta["resourceVersion"] = scale["metadata"].get("resourceVersion") or meta["resourceVersion"]
        owners = scale["metadata"].get("managedFields") or []
        meta["managedFields"] = parent_entries(entries, owners, old["apiVersion"], paths)
        return parent
