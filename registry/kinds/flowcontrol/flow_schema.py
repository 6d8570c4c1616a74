"""FlowSchema."""

from typing import Any

from ...bootstrap.flow_control import FIXED_SCHEMAS
from ...meta import names
from ...meta.field import Errors, invalid, not_supported
from ...meta.objects import Object, condition_of, dig
from ...meta.rules import each, present_and_formatted
from ...rest.printers import AGE, NAME, Column, age
from ...schema.go_structs import go_struct
from .base import SPEC, FlowControlStatusStrategy, FlowControlStore, FlowControlStrategy, validate_fixed_spec
from .matching import validate_rule

DEFAULT_PRECEDENCE = 1000
MAX_PRECEDENCE = 10_000

_METHODS = ("ByNamespace", "ByUser")


class FlowSchemaStrategy(FlowControlStrategy):
    columns = (
        *(NAME, Column("PriorityLevel"), Column("MatchingPrecedence"), Column("DistinguisherMethod")),
        *(AGE, Column("MissingPL")),
    )

    def default(self, obj: Object) -> None:
        obj["spec"]["matchingPrecedence"] = obj["spec"].get("matchingPrecedence") or DEFAULT_PRECEDENCE

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from _validate_precedence(spec["matchingPrecedence"], obj["metadata"].get("name", ""))
        if (method := spec.get("distinguisherMethod")) and method["type"] not in _METHODS:
            shown = go_struct("flowcontrol.v1.FlowDistinguisherMethod", method)
            yield not_supported(SPEC / "distinguisherMethod" / "type", shown, _METHODS)
        level, path = spec["priorityLevelConfiguration"]["name"], SPEC / "priorityLevelConfiguration" / "name"
        yield from present_and_formatted(level, path, names.dns_subdomain, "must reference a priority level")
        yield from each(spec.get("rules"), SPEC / "rules", validate_rule)
        yield from validate_fixed_spec(obj, FIXED_SCHEMAS)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [
            obj["metadata"]["name"],
            spec["priorityLevelConfiguration"]["name"],
            spec["matchingPrecedence"],
            dig(spec, "distinguisherMethod", "type") or "<none>",
            age(obj, now),
            (condition_of(obj, "Dangling") or {"status": "?"}).get("status", ""),
        ]

    @staticmethod
    def row_order(schema: Object) -> tuple[int, str]:
        return schema["spec"]["matchingPrecedence"], schema["metadata"]["name"]


def _validate_precedence(precedence: int, name: str) -> Errors:
    path = SPEC / "matchingPrecedence"
    if precedence <= 0:
        yield invalid(path, precedence, "must be a positive value")
    if precedence > MAX_PRECEDENCE:
        yield invalid(path, precedence, f"must not be greater than {MAX_PRECEDENCE}")
    if precedence == 1 and name != "exempt":
        yield invalid(path, precedence, "only the schema named 'exempt' may have matchingPrecedence 1")


ENDPOINTS = {"": FlowSchemaStrategy, "status": FlowControlStatusStrategy}
STORE = FlowControlStore
