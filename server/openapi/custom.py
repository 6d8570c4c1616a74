"""The schemas of a custom resource and of its list, as the real server publishes them."""

from ...registry.catalog.resource import Resource
from ...registry.meta.objects import Object, dig
from .descriptions import described
from .schemas import META, Schemas, group_version_kind

_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_SELECTABLE = "x-kubernetes-selectable-fields"
_UNPUBLISHED = ("example", "externalDocs")
_NOT_IN_V2 = (*_UNPUBLISHED, "allOf", "anyOf", "oneOf", "not", "default", "nullable")
_INT_OR_STRING = [{"type": "integer"}, {"type": "string"}]


def custom_name(resource: Resource, kind: str) -> str:
    return ".".join([*reversed(resource.group.split(".")), resource.version, kind])


def add_custom_kinds(schemas: Schemas, resource: Resource) -> None:
    source = resource.scheme.codecs[resource.api_version].openapi_schema
    # A v2 client refuses the fields that a schema does not list, so it gets no list of an open object's fields.
    schema: Object = {"type": "object"}
    if schemas.v3 or not source.get(_PRESERVE):
        schema = _with_identity(schemas, _publish(schemas, source), "ObjectMeta")
    name = custom_name(resource, resource.kind)
    schemas.named[name] = schema
    items = {"description": f"List of {resource.plural}.", "type": "array", "items": schemas.reference(name)}
    listing: Object = {"description": f"{resource.list_kind} is a list of {resource.kind}", "type": "object"}
    listing = _with_identity(schemas, {**listing, "required": ["items"], "properties": {"items": items}}, "ListMeta")
    schemas.named[custom_name(resource, resource.list_kind)] = listing
    for kind, published in ((resource.kind, schema), (resource.list_kind, listing)):
        published["x-kubernetes-group-version-kind"] = [group_version_kind(resource.api_version, kind)]
        if _SELECTABLE in source:
            published[_SELECTABLE] = source[_SELECTABLE]


def _with_identity(schemas: Schemas, schema: Object, metadata: str) -> Object:
    """Add the three fields that every object has. Their descriptions are those of any built-in kind, or its own."""
    model = "io.k8s.api.core.v1." + ("PodList" if metadata == "ListMeta" else "Pod")

    def about(key: str) -> Object:
        own = dig(schema, "properties", key, "description")
        return described(model, key) or ({"description": own} if own else {})

    identity = {key: {"type": "string", **about(key)} for key in ("apiVersion", "kind")}
    identity["metadata"] = schemas.reference(META + metadata, about("metadata") or {"description": ""})
    return schema | {"properties": dict(sorted((schema.get("properties", {}) | identity).items()))}


def _publish(schemas: Schemas, source: Object) -> Object:
    schema = {key: value for key, value in source.items() if key not in (_UNPUBLISHED if schemas.v3 else _NOT_IN_V2)}
    if not schemas.v3:
        _loosen_for_v2(schema, nullable=source.get("nullable", False))
    elif schema.get("x-kubernetes-int-or-string"):
        _spell_out_int_or_string(schema)
    if "properties" in schema:
        schema["properties"] = {key: _publish(schemas, child) for key, child in schema["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _publish(schemas, schema[key])
    if schema.get("x-kubernetes-embedded-resource") and (schemas.v3 or not schema.get(_PRESERVE)):
        schema = _with_identity(schemas, schema, "ObjectMeta")
        schema["required"] = list(dict.fromkeys([*schema.get("required", ()), "kind", "apiVersion"]))
    return schema


def _spell_out_int_or_string(schema: Object) -> None:
    if _INT_OR_STRING in (schema.get("anyOf"), schema.get("allOf", [{}])[0].get("anyOf")):
        return
    if "anyOf" not in schema:
        schema["anyOf"] = _INT_OR_STRING
    else:
        schema["allOf"] = [{"anyOf": _INT_OR_STRING}, *schema.get("allOf", ())]


def _loosen_for_v2(schema: Object, nullable: bool) -> None:
    """v2 cannot say that a value may be null or may hold unknown fields, so it says nothing of such a value."""
    if nullable or schema.get(_PRESERVE):
        for key in ("items", "properties"):
            schema.pop(key, None)
        if nullable or schema.get("type") in ("object", "array"):
            schema.pop("type", None)
    properties, values = schema.get("properties", {}), schema.get("additionalProperties")
    required = [key for key in schema.pop("required", ()) if not properties.get(key, {}).get("nullable")]
    if required and not (isinstance(values, dict) and values.get("nullable")):
        schema["required"] = required
