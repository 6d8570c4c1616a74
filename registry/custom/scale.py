"""The /scale subresource of a custom object, whose counts are wherever its definition says."""

from typing import TYPE_CHECKING, Any, cast

from ..fieldmanager.versions import describe
from ..handler import Update
from ..meta import errors
from ..meta.field import Errors
from ..meta.gotext import quote
from ..meta.objects import Object, dig
from ..request import Reply, Request
from ..resources import Endpoint
from ..scale import Scale
from ..table import NAME, Column
from .scale_paths import value_at

if TYPE_CHECKING:
    from .resource import CustomResource

_UNSET = -(2**31)  # stands for an absent count while a patch is applied, so that one which leaves it out is noticed


class CustomScale(Scale):
    columns = (NAME, Column("Desired", "integer"), Column("Available", "integer"), Column("Age", "date"))

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        resource = cast("CustomResource", endpoint.resource)
        self._versions = resource.family.resources
        self._paths: Object = resource.subresources["scale"]

    def replicas_paths(self) -> dict[str, tuple[str, ...]]:
        paths = {name: dig(other.subresources, "scale", "specReplicasPath") for name, other in self._versions.items()}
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
        store = self.resource.store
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
