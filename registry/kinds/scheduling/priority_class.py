"""PriorityClass."""

from typing import Any

from ...bootstrap.priorities import SYSTEM_PRIORITIES
from ...meta import errors
from ...meta.field import Errors, Path, forbidden
from ...meta.metadata import METADATA
from ...meta.objects import Object
from ...meta.rules import immutable, present_and_one_of
from ...rest.printers import AGE, NAME, Column, age
from ...rest.request import Reply, Request
from ...rest.store import Store
from ...rest.strategy import Strategy, set_defaults

MAX_USER_PRIORITY = 1_000_000_000

_POLICY = Path("preemptionPolicy")
_RESERVED = "priority class names with 'system-' prefix are reserved for system use only"


class PriorityClassStore(Store):
    async def delete(self, request: Request) -> Reply:
        if request.name in SYSTEM_PRIORITIES and not request.collective:
            why = "this is a system priority class and cannot be deleted"
            raise errors.forbidden(self.resource.qualified, request.name, why)
        return await super().delete(request)


class PriorityClassStrategy(Strategy):
    columns = (NAME, Column("Value", "integer"), Column("Global-Default", "boolean"), AGE, Column("PreemptionPolicy"))

    def default(self, obj: Object) -> None:
        set_defaults(obj, preemptionPolicy="PreemptLowerPriority")

    def prepare_for_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def validate(self, obj: Object) -> Errors:
        if obj["metadata"].get("name", "").startswith("system-"):
            if fault := _system_fault(obj):
                yield forbidden(METADATA / "name", f"{_RESERVED}. error: {fault}")
        elif obj["value"] > MAX_USER_PRIORITY:
            yield forbidden(Path("value"), f"maximum allowed value of a user defined priority is {MAX_USER_PRIORITY}")
        yield from present_and_one_of(obj["preemptionPolicy"], _POLICY, ("PreemptLowerPriority", "Never"))

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        if obj["value"] != old["value"]:
            yield forbidden(Path("value"), "may not be changed in an update.")
        yield from immutable(obj["preemptionPolicy"], old["preemptionPolicy"], _POLICY)

    def cells(self, obj: Object, now: float) -> list[Any]:
        is_default = obj.get("globalDefault", False)
        return [obj["metadata"]["name"], obj["value"], is_default, age(obj, now), obj["preemptionPolicy"]]


def _system_fault(obj: Object) -> str:
    name = obj["metadata"]["name"]
    if name not in SYSTEM_PRIORITIES:
        return f"{name} is not a known system priority class"
    if obj["value"] != SYSTEM_PRIORITIES[name]:
        return f"value of {name} PriorityClass must be {SYSTEM_PRIORITIES[name]}"
    return f"globalDefault of {name} PriorityClass must be false" if obj.get("globalDefault") else ""


ENDPOINTS = {"": PriorityClassStrategy}
STORE = PriorityClassStore
