"""The schemas of built-in types, in either dialect of OpenAPI."""

from ...registry.meta.objects import Object, split_api_version
from ...registry.schema.table import RAW_EXTENSION, Table, split_type
from .descriptions import described

META = "io.k8s.apimachinery.pkg.apis.meta.v1."

_TIME = {"type": "string", "format": "date-time"}
_PRIMITIVES: dict[str, Object] = {
    "string": {"type": "string"},
    "bytes": {"type": "string", "format": "byte"},
    "bool": {"type": "boolean"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "float": {"type": "number", "format": "double"},
}
# Types with a JSON form of their own, in v2 and in v3.
_OWN_FORMS: dict[str, tuple[Object, Object]] = {
    "time": (_TIME, _TIME),
    "microtime": (_TIME, _TIME),
    "quantity": ({"type": "string"}, {"oneOf": [{"type": "string"}, {"type": "number"}]}),
    "intorstring": (
        {"type": "string", "format": "int-or-string"},
        {"format": "int-or-string", "oneOf": [{"type": "integer"}, {"type": "string"}]},
    ),
    "any": ({}, {}),
}
_FREE_OBJECTS = (RAW_EXTENSION, META + "FieldsV1")
_KEYWORDS = {
    "default": "default",
    "enum": "enum",
    "required": "required",
    "listType": "x-kubernetes-list-type",
    "listKeys": "x-kubernetes-list-map-keys",
    "mapType": "x-kubernetes-map-type",
    "patchStrategy": "x-kubernetes-patch-strategy",
    "patchKey": "x-kubernetes-patch-merge-key",
    "unions": "x-kubernetes-unions",
}


def group_version_kind(api_version: str, kind: str) -> Object:
    group, version = split_api_version(api_version)
    return {"group": group, "kind": kind, "version": version}


class Schemas:
    """The named schemas of one document. Referring to a built-in type adds it, with all that it refers to."""

    def __init__(self, table: Table, v3: bool) -> None:
        self.table = table
        self.v3 = v3
        self.named: dict[str, Object] = {}

    def reference(self, name: str, beside: Object | None = None) -> Object:
        if name not in self.named:
            self.named[name] = {}  # types refer to themselves
            self.named[name] = self._definition(name)
        reference = {"$ref": f"#/components/schemas/{name}" if self.v3 else f"#/definitions/{name}"}
        # OpenAPI 3.0 ignores whatever stands beside a reference.
        return {**beside, "allOf": [reference]} if beside and self.v3 else reference | (beside or {})

    def _definition(self, name: str) -> Object:
        row = self.table.rows[name]
        if "type" in row:
            return described(name) | ({"type": "object"} if name in _FREE_OBJECTS else _OWN_FORMS[row["type"]][self.v3])
        schema = described(name) | {"type": "object"} | self._keywords(row)
        if fields := row["fields"]:
            schema["properties"] = {key: self._property(name, key, fields[key]) for key in sorted(fields)}
        if kinds := row.get("kinds"):
            schema["x-kubernetes-group-version-kind"] = [group_version_kind(*kind) for kind in kinds]
        return schema

    def _property(self, owner: str, key: str, facts: Object) -> Object:
        # The real server describes every field, so it always has something beside a reference.
        return self._schema(facts["type"], facts, described(owner, key) or {"description": ""})

    def _keywords(self, facts: Object) -> Object:
        return {_KEYWORDS[key]: facts[key] for key in facts if key in _KEYWORDS and (self.v3 or key != "default")}

    def _schema(self, expression: str, facts: Object, description: Object) -> Object:
        beside = description | self._keywords(facts)
        # Only structs have schemas of their own. Other named types are written out in place.
        structure = self.table.rows.get(expression, {"type": expression}).get("type")
        if structure is None or structure in _OWN_FORMS:
            return self.reference(expression, beside)
        kind, item = split_type(structure)
        if not item:
            return _PRIMITIVES[kind] | beside
        inner = self._schema(item, facts.get("item", {}), {})
        if kind == "list":
            return {"type": "array", "items": inner, **beside}
        return {"type": "object", "additionalProperties": inner, **beside}
