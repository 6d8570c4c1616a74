"""Which lists a strategic patch merges: the built-in kinds' facts, and those of an `openapi:` file."""

from typing import Any

from ...registry.meta.objects import dig, join_api_version
from ...registry.schema import table
from ...registry.schema.node import Field, Node
from ..errors import ManifestError

Schemas = dict[tuple[str, str], Node]

# kustomize has the schemas of Kubernetes 1.21. Those of versions since removed are read from their successors.
SUCCESSORS = {"extensions/v1beta1": "networking.k8s.io/v1", "autoscaling/v2beta1": "autoscaling/v2"}
UNKNOWN_LISTS = frozenset({"resourceClaims", "schedulingGates", "matchConditions", "variables"})


def kind_schema(api_version: str, kind: str, own: Schemas) -> Node | None:
    successor = SUCCESSORS.get(api_version) or api_version.removesuffix("beta1").removesuffix("beta2")
    if successor == "apps/v1" != api_version:
        successor = api_version
    return own.get((api_version, kind)) or table.kind_node(successor, kind)


def child_schema(node: Node | None, key: str) -> Field | None:
    if node is None or (key in UNKNOWN_LISTS and node.name.startswith("io.k8s.")):
        return None
    return node.fields.get(key) or (Field(node.item) if node.item else None)


def read_schemas(document: Any) -> Schemas:
    """The kinds of an OpenAPI v2 document."""
    definitions = dig(document, "definitions")
    if not isinstance(definitions, dict):
        raise ManifestError("an OpenAPI document needs a map of definitions")
    return {
        (join_api_version(gvk.get("group", ""), gvk.get("version", "")), gvk.get("kind", "")): _node(
            schema, definitions
        )
        for schema in definitions.values()
        for gvk in _list(dig(schema, "x-kubernetes-group-version-kind"), dict)
        if all(isinstance(part, str) for part in gvk.values())
    }


def _node(schema: Any, definitions: dict[str, Any], depth: int = 0) -> Node:
    if isinstance(reference := dig(schema, "$ref"), str):
        schema = definitions.get(reference.removeprefix("#/definitions/"))
    item = dig(schema, "items") or dig(schema, "additionalProperties")
    properties = dig(schema, "properties")

    def fields() -> dict[str, Field]:
        declared = properties if isinstance(properties, dict) else {}
        return {name: _field(child, definitions) for name, child in declared.items()}

    # Lists of lists have no merge keys, so a schema that holds itself can be cut short.
    item_node = _node(item, definitions, depth + 1) if isinstance(item, dict) and depth < 4 else None
    keys = tuple(_list(dig(schema, "x-kubernetes-list-map-keys"), str))
    return Node("struct", item=item_node, keys=keys, load_fields=fields)


def _field(schema: Any, definitions: dict[str, Any]) -> Field:
    strategy, key = (str(dig(schema, f"x-kubernetes-patch-{name}") or "") for name in ("strategy", "merge-key"))
    return Field(_node(schema, definitions), patch_strategy=tuple(strategy.split(",")), patch_key=key)


def _list(value: Any, item_type: type) -> list[Any]:
    return [item for item in value if isinstance(item, item_type)] if isinstance(value, list) else []
