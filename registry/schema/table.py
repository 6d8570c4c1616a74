"""The built-in types and resources, from the files that scripts/generate_schema writes."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

import orjson

from ..meta.objects import Object
from .node import Field, Kind, Node

RAW_EXTENSION = "io.k8s.apimachinery.pkg.runtime.RawExtension"
_GO_SPELLINGS = {"bytes": "[]uint8", "float": "float64", "any": "interface {}"}


@cache
def rows() -> dict[str, Object]:
    """The table as it was generated, by OpenAPI name. It is shared, so never change it."""
    return cast(dict[str, Object], orjson.loads(Path(__file__).with_name("table.json").read_bytes()))


@cache
def builtin_resources() -> list[Object]:
    """The real server's discovery facts, for each group version. They are shared, so never change them."""
    return cast(list[Object], orjson.loads(Path(__file__).with_name("resources.json").read_bytes()))


@cache
def _names_by_kind() -> dict[tuple[str, str], str]:
    return {(api_version, kind): name for name, row in rows().items() for api_version, kind in row.get("kinds", ())}


def kind_name(api_version: str, kind: str) -> str | None:
    """The OpenAPI name of a built-in kind."""
    return _names_by_kind().get((api_version, kind))


def kind_node(api_version: str, kind: str) -> Node | None:
    name = kind_name(api_version, kind)
    return named(name) if name else None


@cache
def named(name: str) -> Node:
    row = rows()[name]
    go_type = _go_spelling(name)
    if "type" in row:
        node = _node(row["type"])
        return replace(node, name=name, go_type=go_type, atomic=node.atomic or name == RAW_EXTENSION)

    def load_fields() -> dict[str, Field]:
        return {key: _field(facts) for key, facts in row["fields"].items()}

    return Node("struct", name, go_type, atomic=row.get("mapType") == "atomic", load_fields=load_fields)


def split_type(expression: str) -> tuple[str, str]:
    """`("list", item)`, `("map", value)`, or else the expression and nothing."""
    if expression.startswith("[]"):
        return "list", expression[2:]
    if expression.startswith("map["):
        return "map", expression.partition("]")[2]
    return expression, ""


@cache
def _node(expression: str) -> Node:
    if expression in rows():
        return named(expression)
    kind, item = split_type(expression)
    return Node(cast(Kind, kind), "", _go_spelling(expression), _node(item) if item else None, atomic=kind == "list")


def _go_spelling(expression: str) -> str:
    """Go names a type by the last folder of its package."""
    return re.sub(r"[\w.-]+", lambda name: _GO_SPELLINGS.get(name[0]) or ".".join(name[0].split(".")[-2:]), expression)


def _field(facts: Object) -> Field:
    strategy = tuple(facts["patchStrategy"].split(",")) if "patchStrategy" in facts else ()
    return Field(
        _with_topology(_node(facts["type"]), facts, "merge" in strategy),
        pointer="pointer" in facts,
        omit_empty="omitempty" in facts,
        omit_zero="omitzero" in facts,
        default=facts.get("default"),
        patch_strategy=strategy,
        patch_key=facts.get("patchKey", ""),
        numbers=tuple(facts["proto"]),
    )


def _with_topology(node: Node, facts: Object, patch_merges: bool) -> Node:
    """A field can say how its value is owned. For a list that does not, the patch strategy decides."""
    if "mapType" in facts and node.kind != "list":
        return replace(node, atomic=facts["mapType"] == "atomic", load_fields=lambda: node.fields)
    if node.kind != "list":
        return node
    if "listType" in facts:
        return replace(node, atomic=facts["listType"] == "atomic", keys=tuple(facts.get("listKeys", ())))
    if patch_merges:
        return replace(node, atomic=False, keys=(facts["patchKey"],) if "patchKey" in facts else ())
    return node
