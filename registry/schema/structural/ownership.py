"""A schema as the field manager needs it: which values merge, and by which keys."""

from .. import table
from ..node import Field, Kind, Node
from .pruning import OBJECT_META
from .structure import LIST_KEYS, MAP_TYPE, Schema

_FREE_FORM = Node("any")
_TEXT = Node("string")
_ANY_SCALAR = Node("quantity")
_SCALARS = {"boolean": Node("bool"), "integer": Node("int64"), "number": Node("float")}


def resource_node(schema: Schema) -> Node:
    return _object_node(schema, schema.preserves, is_resource=True)


def _node(schema: Schema, is_open: bool) -> Node:
    """Below a node that preserves unknown fields, an apply may bring them anywhere. They are pruned later."""
    declared, is_open = schema.source.get("type", ""), is_open or schema.preserves
    if declared == "string":
        return _TEXT if schema.source.get("format", "byte") == "byte" else _ANY_SCALAR
    if declared == "array" and schema.items:
        keys = tuple(schema.source.get(LIST_KEYS, ()))
        return Node("list", item=_node(schema.items, is_open), atomic=schema.list_type not in ("set", "map"), keys=keys)
    return _SCALARS.get(declared) or _object_node(schema, is_open, schema.embedded)


def _object_node(schema: Schema, is_open: bool, is_resource: bool) -> Node:
    def load_fields() -> dict[str, Field]:
        fields = {
            name: Field(_node(child, is_open), default=child.default) for name, child in schema.properties.items()
        }
        if is_resource:
            fields |= {"apiVersion": Field(_TEXT), "kind": Field(_TEXT), "metadata": Field(table.named(OBJECT_META))}
        return fields

    if schema.values:
        item: Node | None = _node(schema.values, is_open)
    else:
        item = _FREE_FORM if schema.source.get("additionalProperties", is_open) else None
    kind: Kind = "any" if not schema.source.get("type") else "map" if schema.values else "struct"
    return Node(kind, item=item, atomic=schema.source.get(MAP_TYPE) == "atomic", load_fields=load_fields)
