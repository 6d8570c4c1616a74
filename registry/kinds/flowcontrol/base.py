"""What flow schemas and priority levels have in common."""

from ...bootstrap.flow_control import API_VERSION, STATUS_MANAGER, dangling
from ...fieldmanager.fieldset import FieldSet
from ...meta.field import Errors, FieldError, Path, invalid
from ...meta.objects import Object, same
from ...meta.rules import each, present, unique_by
from ...meta.users import API_SERVER
from ...rest.client import Client
from ...rest.self_reporting import SelfReportingStore, lacks_condition
from ...rest.strategy import Strategy
from ...schema.go_structs import go_struct

SPEC = Path("spec")

_SCHEMAS = "flowschemas.flowcontrol.apiserver.k8s.io"
_LEVELS = "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io"


class FlowControlStore(SelfReportingStore):
    async def report(self, name: str) -> None:
        """Tell each flow schema that this write concerns whether its priority level exists."""
        schemas, levels = self.informer(_SCHEMAS), self.informer(_LEVELS)
        client = Client(self.catalog, API_SERVER, STATUS_MANAGER)
        indexer = _by_level if self.resource.storage == _LEVELS else _by_name
        for schema in [*schemas.lookup(indexer, name)]:
            condition = dangling(schema, found=levels.get("", *_by_level(schema)) is not None)
            if lacks_condition(schema, condition):
                identity = {"apiVersion": API_VERSION, "kind": "FlowSchema", "metadata": {"name": _by_name(schema)[0]}}
                status = {"conditions": [condition | {"lastTransitionTime": self.clock.timestamp()}]}
                await client.apply(_SCHEMAS, identity | {"status": status}, force=True, subresource="status")


def _by_name(schema: Object) -> tuple[str]:
    return (schema["metadata"]["name"],)


def _by_level(schema: Object) -> tuple[str]:
    return (schema["spec"]["priorityLevelConfiguration"]["name"],)


class FlowControlStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    generation_follows = ("spec",)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        return self.validate_create(obj)


class FlowControlStatusStrategy(Strategy):
    reset_fields = FieldSet.of("metadata", "spec")

    def discard_reset_fields(self, obj: Object, old: Object | None) -> None:
        assert old is not None
        obj["spec"] = old["spec"]
        obj["metadata"] = old["metadata"] | {"managedFields": obj["metadata"].get("managedFields")}

    def validate_update(self, obj: Object, old: Object) -> Errors:
        conditions, path = obj["status"].get("conditions"), Path("status", "conditions")
        yield from unique_by(conditions, path, "type")
        yield from each(conditions, path, lambda condition, at: present(condition.get("type"), at / "type"))


def validate_fixed_spec(obj: Object, fixed: dict[str, Object]) -> Errors:
    """The server relies on a few objects, which it knows by name."""
    name = obj["metadata"].get("name", "")
    if name in fixed and not same(obj["spec"], fixed[name]):
        yield fixed_spec_error(obj, f"spec of '{name}'")


def fixed_spec_error(obj: Object, what: str) -> FieldError:
    shown = go_struct(f"flowcontrol.v1.{obj['kind']}Spec", obj["spec"])
    return invalid(SPEC, shown, f"{what} must equal the fixed value")
