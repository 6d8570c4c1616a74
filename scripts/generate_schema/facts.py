"""Joins Go's type records with the served OpenAPI schemas into the rows of the table."""

from collections.abc import Iterator
from typing import Any

from gotypes import BASIC, INTERFACE, MAP, POINTER, SLICE, STRUCT, GoField, GoType

Row = dict[str, Any]

META = "io.k8s.apimachinery.pkg.apis.meta.v1."
EXTENSIONS = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
# Structs that write their own JSON, and what that JSON is.
OWN_FORM = {
    "io.k8s.apimachinery.pkg.api.resource.Quantity": "quantity",
    "io.k8s.apimachinery.pkg.util.intstr.IntOrString": "intorstring",
    "io.k8s.apimachinery.pkg.runtime.RawExtension": "any",
    META + "Time": "time",
    META + "MicroTime": "microtime",
    META + "FieldsV1": "any",
    EXTENSIONS + "JSON": "any",
    EXTENSIONS + "JSONSchemaPropsOrArray": "any",
    EXTENSIONS + "JSONSchemaPropsOrBool": "any",
    EXTENSIONS + "JSONSchemaPropsOrStringArray": "any",
}
# The table's names for the OpenAPI facts that Go's records lack.
FACTS = {
    "default": "default",
    "enum": "enum",
    "required": "required",
    "x-kubernetes-list-type": "listType",
    "x-kubernetes-list-map-keys": "listKeys",
    "x-kubernetes-map-type": "mapType",
    "x-kubernetes-patch-strategy": "patchStrategy",
    "x-kubernetes-patch-merge-key": "patchKey",
    "x-kubernetes-unions": "unions",
}


def _facts(schema: Row) -> Row:
    facts = {short: schema[name] for name, short in FACTS.items() if name in schema}
    if inner := schema.get("items") or schema.get("additionalProperties"):
        facts |= {"item": item} if (item := _facts(inner)) else {}
    return facts


class Table:
    def __init__(self, schemas: dict[str, Row]) -> None:
        self.schemas = schemas
        self.rows: dict[str, Row] = {}

    def add(self, go_type: GoType) -> str:
        """Record a type and all that it refers to, and return the expression that names it."""
        name = go_type.name
        if not name or go_type.kind == INTERFACE:
            return self._structure(go_type)
        if name not in self.rows:
            row = self.rows[name] = {}
            if name in OWN_FORM or go_type.kind != STRUCT:
                row["type"] = OWN_FORM.get(name) or self._structure(go_type)
            else:
                row |= self._struct(go_type, self.schemas.get(name, {}))
        return name

    def _structure(self, go_type: GoType) -> str:
        if go_type.kind == POINTER:
            return self.add(go_type.element)
        if go_type.kind == MAP:
            return f"map[{self.add(go_type.element)}]{self.add(go_type.map_value)}"
        if go_type.kind == SLICE:
            item = self.add(go_type.element)
            return "bytes" if item == "uint8" else "[]" + item
        return BASIC[go_type.kind]

    def _struct(self, go_type: GoType, schema: Row) -> Row:
        row = _facts(schema)
        if kinds := schema.get("x-kubernetes-group-version-kind"):
            row["kinds"] = [[f"{kind['group']}/{kind['version']}".lstrip("/"), kind["kind"]] for kind in kinds]
        properties = schema.get("properties", {})
        fields = {name: field | _facts(properties.get(name, {})) for name, field in self._fields(go_type)}
        if schema and fields.keys() != properties.keys():
            raise SystemExit(f"{go_type.name}: Go and OpenAPI disagree on {fields.keys() ^ properties.keys()}")
        return row | {"fields": fields}

    def _fields(self, go_type: GoType) -> Iterator[tuple[str, Row]]:
        for field in go_type.fields():
            name = field.tags.get("json", [""])[0]
            number = [int(field.tags["protobuf"][1])] if len(field.tags.get("protobuf", ())) > 1 else []
            if field.embedded and not name:
                for inner_name, inner in self._fields(field.type):
                    yield inner_name, inner | {"proto": number and number + inner["proto"]}
            elif name != "-" and field.name[0].isupper():
                yield name or field.name, self._field(field) | {"proto": number}

    def _field(self, field: GoField) -> Row:
        row: Row = {"type": self.add(field.type)}
        if field.type.kind == POINTER:
            row["pointer"] = True
        row |= {option: True for option in field.tags.get("json", [])[1:] if option in ("omitempty", "omitzero")}
        # Strategic patches follow the tags, which are there for unserved versions too.
        for tag, short in (("patchStrategy", "patchStrategy"), ("patchMergeKey", "patchKey")):
            if tag in field.tags:
                row[short] = ",".join(field.tags[tag])
        return row
