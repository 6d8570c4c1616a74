"""The built-in types and resources, from the files that scripts/generate_schema writes."""

import re
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

import orjson

from ..meta.objects import Object
from ..versions.differences import read_rows
from ..versions.releases import DEFAULT_VERSION
from .node import Field, Kind, Node

RAW_EXTENSION = "io.k8s.apimachinery.pkg.runtime.RawExtension"
_GO_SPELLINGS = {"bytes": "[]uint8", "float": "float64", "any": "interface {}"}


class Table:
    """One version's. Its rows and nodes are shared by all clusters of that version, so never change them."""

    def __init__(self, version: str) -> None:
        self.version = version
        self._nodes: dict[str, Node] = {}

    @cached_property
    def rows(self) -> dict[str, Object]:
        """The types as they were generated, by OpenAPI name."""
        return {name: orjson.loads(text) for name, text in self._texts.items()}

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The rows as JSON, which takes a fraction of the memory. Most are never used."""
        return {name: orjson.dumps(row).decode() for name, row in self._read("table.json").items()}

    @cached_property
    def resources(self) -> dict[str, list[Object]]:
        """The real server's discovery facts, by group version. Those of beta versions are for --runtime-config."""
        return self._read("resources.json")

    @cached_property
    def unserved(self) -> dict[str, list[str]]:
        """By group version, the kinds that the real server knows only well enough to refuse."""
        return self._read("unserved.json")

    def _read(self, name: str) -> dict[str, Any]:
        return read_rows(Path(__file__).with_name(name), self.version)

    @cached_property
    def _names_by_kind(self) -> dict[tuple[str, str], str]:
        rows = ((name, orjson.loads(text)) for name, text in self._texts.items() if '"kinds":' in text)
        return {(version, kind): name for name, row in rows for version, kind in row.get("kinds", ())}

    def kind_name(self, api_version: str, kind: str) -> str | None:
        """The OpenAPI name of a built-in kind."""
        return self._names_by_kind.get((api_version, kind))

    def kind_node(self, api_version: str, kind: str) -> Node | None:
        name = self.kind_name(api_version, kind)
        return self.named(name) if name else None

    def named(self, name: str) -> Node:
        if name not in self._nodes:
            self._nodes.setdefault(name, self._declared(name, orjson.loads(self._texts[name])))
        return self._nodes[name]

    def _declared(self, name: str, row: Object) -> Node:
        go_type = _go_spelling(name)
        if "type" in row:
            node = self._node(row["type"])
            return replace(node, name=name, go_type=go_type, atomic=node.atomic or name == RAW_EXTENSION)

        def load_fields() -> dict[str, Field]:
            return {key: _field(self._node(facts["type"]), facts) for key, facts in row["fields"].items()}

        return Node("struct", name, go_type, atomic=row.get("mapType") == "atomic", load_fields=load_fields)

    def _node(self, expression: str) -> Node:
        if expression in self._texts:
            return self.named(expression)
        if expression not in self._nodes:
            kind, item = split_type(expression)
            inner = self._node(item) if item else None
            node = Node(cast(Kind, kind), "", _go_spelling(expression), inner, atomic=kind == "list")
            self._nodes.setdefault(expression, node)
        return self._nodes[expression]


@cache
def table_of(version: str) -> Table:
    return Table(version)


# For tools that have no cluster, and for types that are the same in every version.
DEFAULT_TABLE = table_of(DEFAULT_VERSION)
named, kind_node = DEFAULT_TABLE.named, DEFAULT_TABLE.kind_node


def split_type(expression: str) -> tuple[str, str]:
    """`("list", item)`, `("map", value)`, or else the expression and nothing."""
    if expression.startswith("[]"):
        return "list", expression[2:]
    if expression.startswith("map["):
        return "map", expression.partition("]")[2]
    return expression, ""


def _go_spelling(expression: str) -> str:
    """Go names a type by the last folder of its package."""
    return re.sub(r"[\w.-]+", lambda name: _GO_SPELLINGS.get(name[0]) or ".".join(name[0].split(".")[-2:]), expression)


def _field(node: Node, facts: Object) -> Field:
    strategy = tuple(facts["patchStrategy"].split(",")) if "patchStrategy" in facts else ()
    return Field(
        _with_topology(node, facts, "merge" in strategy),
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
