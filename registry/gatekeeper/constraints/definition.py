"""The CustomResourceDefinition that a template makes for its constraints."""

from typing import Any

from ...catalog.catalog import Catalog
from ...crds.definition import DEFINITIONS
from ...gocompat.text import aggregate
from ...meta.objects import Object
from ...rest.resources import store_of
from ...schema.errors import DecodeError
from ..definitions import ANYTHING, MATCH, SCOPED_ACTIONS, TEXT, define
from ..errors import RuleError
from ..kinds import CONSTRAINTS, Kind
from ..model import MAX_NAME

VERSIONS = ("v1beta1", "v1alpha1")
_COLUMNS = [
    {"name": "enforcement-action", "type": "string", "jsonPath": ".spec.enforcementAction"},
    {"name": "total-violations", "type": "integer", "jsonPath": ".status.totalViolations"},
]


def constraint_schema(parameters: Object | None, *, legacy: bool) -> Object:
    fields = {
        "match": MATCH,
        "enforcementAction": TEXT | {"default": "deny"},
        "scopedEnforcementActions": SCOPED_ACTIONS,
    }
    if legacy or parameters is not None:
        fields["parameters"] = _lenient(parameters or {}) if legacy else parameters or {}
    metadata = {"type": "object", "properties": {"name": TEXT | {"maxLength": MAX_NAME}}}
    spec = {"type": "object", "properties": fields}
    return {"type": "object", "properties": {"metadata": metadata, "spec": spec, "status": ANYTHING}}


def constraint_definition(kind: str, short_names: list[str], schema: Object, labels: dict[str, str]) -> Object:
    crd = define(Kind(kind, kind.lower(), CONSTRAINTS, VERSIONS), lambda version: schema)
    crd["metadata"]["labels"] = labels | {"gatekeeper.sh/constraint": "yes"}
    crd["spec"]["names"] |= {"categories": ["constraint", "constraints"], "shortNames": short_names}
    for version in crd["spec"]["versions"]:
        version["additionalPrinterColumns"] = _COLUMNS
    return crd


def definition_faults(crd: Object, catalog: Catalog) -> str:
    """Why the API server would refuse it, if it would."""
    store = store_of(catalog.named(DEFINITIONS))
    try:
        decoded = store.endpoint.codec.decode(crd, [])
    except DecodeError as error:
        return str(error)
    store.endpoint.codec.default(decoded)
    faults = [str(fault) for fault in store.strategy.validate_create(decoded)]
    return aggregate(faults) if faults else ""


def _lenient(schema: Any) -> Any:
    """A legacy schema keeps the fields that it does not name, and may leave types out."""
    if not isinstance(schema, dict):
        return schema
    if isinstance(schema.get("items"), list):
        raise RuleError("non-nil JSONSchemas encountered, multiple schemas are not supported")
    schema = schema | {key: _lenient(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if isinstance(properties := schema.get("properties"), dict):
        schema["properties"] = {name: _lenient(child or {}) for name, child in properties.items()}
    if schema.get("type") == "array":
        return schema | {"items": schema.get("items") or ANYTHING}
    return schema | ANYTHING if schema.get("type") in (None, "", "object") else schema
