"""The /scale subresource of a custom object, whose counts are wherever its definition says."""

from typing import TYPE_CHECKING, Any, cast

from ..fieldmanager.values import go_type
from ..fieldmanager.versions import describe
from ..handler import Update
from ..meta import errors
from ..meta.field import Errors, Path, invalid
from ..meta.gotext import plain, quote
from ..meta.objects import Object, dig
from ..request import Reply, Request
from ..resources import Endpoint
from ..scale import Scale
from ..table import NAME, Column

if TYPE_CHECKING:
    from .resource import CustomResource

_MAX_REPLICAS = 2**31 - 1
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
            return _value_at(parent, self._paths.get(which), expected)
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

    async def scaled(self, old: Object, update: Update) -> Object:
        async def make(scale: Object | None) -> Object:
            if scale and self._read(old, "specReplicasPath", int) is None:
                scale["spec"]["replicas"] = _UNSET
            made = await update.make(scale)
            if made["spec"].get("replicas") == _UNSET:
                raise errors.bad_request(f"{self._field} cannot be empty")
            if update.is_apply and made["spec"] != dig(scale, "spec"):
                raise errors.unclassified(  # as the real server does, by a fault of its own
                    f"failed to convert new object ({describe(made)}) to proper version: "
                    "request to convert CR to an invalid group/version: autoscaling/v1"
                )
            return made

        return await super().scaled(old, Update(make, update.check))

    @property
    def _field(self) -> str:
        return f"the spec replicas field {quote(self._paths['specReplicasPath'])}"


def _value_at(obj: Object, path: str | None, expected: type) -> Any:
    """None if there is none. Raises ValueError for a value of another type, there or on the way."""
    if not path:
        return None
    value: Any = obj
    steps = path[1:].split(".")
    for depth, step in enumerate(steps, 1):
        if type(value) is not dict and value is not None:
            raise ValueError(_accessor_error(steps[:depth], value, dict))
        if value is None or step not in value:
            return None
        value = value[step]
    if type(value) is not expected:
        raise ValueError(_accessor_error(steps, value, expected))
    return value


def _accessor_error(steps: list[str], value: Any, expected: type) -> str:
    wanted = go_type(expected()).replace(" ", "")
    return f".{'.'.join(steps)} accessor error: {plain(value)} is of the type {go_type(value)}, expected {wanted}"


def check_scale_paths(obj: Object, paths: Object, *, with_spec: bool) -> Errors:
    checked = {"specReplicasPath": int} if with_spec else {}
    for which, expected in (checked | {"statusReplicasPath": int, "labelSelectorPath": str}).items():
        path = paths.get(which, "")
        try:
            value = _value_at(obj, path, expected)
        except ValueError as error:
            yield invalid(Path(path), expected(), str(error))
            continue
        if type(value) is int and not 0 <= value <= _MAX_REPLICAS:
            demand = "a non-negative integer" if value < 0 else f"less than or equal to {_MAX_REPLICAS}"
            yield invalid(Path(path), value, f"should be {demand}")
