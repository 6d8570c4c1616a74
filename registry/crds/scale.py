"""The /scale subresource of a custom object, whose counts are wherever its definition says."""

from typing import Any

from ..fieldmanager.versions import describe
from ..gocompat.text import quote
from ..meta import errors
from ..meta.field import Errors
from ..meta.objects import Object, dig
from ..rest.handler import Scope, Update
from ..rest.printers import NAME, Column
from ..rest.request import Reply, Request
from ..rest.resources import store_of
from ..rest.scale import Scale
from .definition import Definition
from .scale_paths import value_at

_UNSET = -(2**31)  # stands for an absent count while a patch is applied, so that one which leaves it out is noticed


class CustomScale(Scale):
    columns = (NAME, Column("Desired", "integer"), Column("Available", "integer"), Column("Age", "date"))

    def __init__(self, scope: Scope, definition: Definition) -> None:
        super().__init__(scope)
        self._versions = definition.versions
        self._paths: Object = self._versions[self.resource.api_version]["subresources"]["scale"]

    def replicas_paths(self) -> dict[str, tuple[str, ...]]:
        paths = {
            name: dig(other, "subresources", "scale", "specReplicasPath") for name, other in self._versions.items()
        }
        return {name: tuple(path[1:].split(".")) if path else () for name, path in paths.items()}

    def desired(self, parent: Object) -> int:
        return self._read(parent, "specReplicasPath", int) or 0

    def status(self, parent: Object) -> Object:
        replicas = self._read(parent, "statusReplicasPath", int) or 0
        return {"replicas": replicas, "selector": self._read(parent, "labelSelectorPath", str)}

    def _read(self, parent: Object, which: str, expected: type) -> Any:
        try:
            return value_at(parent, self._paths.get(which), expected)
        except ValueError as error:
            raise errors.unclassified(str(error)) from None

    def validate(self, scale: Object) -> Errors:
        """The parent's validation judges the count."""
        yield from ()

    async def get(self, request: Request) -> Reply:
        store = store_of(self.resource)
        parent = await store.read(store.record(request))
        if self._read(parent, "specReplicasPath", int) is None:
            raise errors.internal_error(f"{self._field} does not exist")
        return Reply(obj=self.view(parent))

    async def scaled(self, request: Request, old: Object, update: Update) -> Object:
        async def make(scale: Object | None) -> Object:
            if scale and self._read(old, "specReplicasPath", int) is None:
                scale["spec"]["replicas"] = _UNSET
            made = await update.make(scale)
            if made["spec"].get("replicas") == _UNSET:
                raise errors.bad_request(f"{self._field} cannot be empty")
            if request.is_apply and made["spec"] != dig(scale, "spec"):
                raise errors.unclassified(  # as the real server does, by a fault of its own
                    f"failed to convert new object ({describe(made)}) to proper version: "
                    "request to convert CR to an invalid group/version: autoscaling/v1"
                )
            return made

        holder, path = old, ""
        for step in self.replicas_paths()[old["apiVersion"]][:-1]:
            holder, path = holder.get(step, {}), f"{path}.{step}"
            if not isinstance(holder, dict):
                raise errors.unclassified(f"value cannot be set because {path} is not a map[string]interface{{}}")
        return await super().scaled(request, old, Update(make, update.check))

    @property
    def _field(self) -> str:
        return f"the spec replicas field {quote(self._paths['specReplicasPath'])}"
