"""Values as the real server prints its internal structs: with Go's field names, and with every field."""

import json
from difflib import unified_diff
from typing import Any

from ..meta.field import FieldError, Path, invalid
from ..meta.objects import same
from ..meta.rules import IMMUTABLE
from .decode import shape
from .go_fields import as_internal
from .node import Field, Node
from .table import DEFAULT_TABLE, Table

_MAX_DIFF_LINES = 2000  # comparing them can take quadratic time
_GO_ESCAPES = {code: f"\\u{code:04x}" for code in map(ord, "<>&\u2028\u2029")}
_ZEROS = {"string": "", "bool": False, "int32": 0, "int64": 0}


def go_struct(type_name: str, value: Any, table: Table = DEFAULT_TABLE) -> Any:
    """For a type such as `apps.v1.DeploymentStrategy`. Give the cluster's table if the type differs by version."""
    node = table.named(f"io.k8s.api.{type_name}")
    return _printed(node, shape(node, value))


def _printed(node: Node, value: Any) -> Any:
    if node.kind == "list" and node.item:
        return [_printed(node.item, item) for item in value]
    if node.kind != "struct" or not node.name.startswith("io.k8s.api."):  # the types of metadata print as JSON
        return value
    fields = {name: _field(field, value.get(name)) for name, field in node.fields.items()}
    fields = as_internal(node.name.rpartition(".")[2], fields)
    return (fields.pop("Metadata", None) or {}) | fields  # which is embedded


def _field(field: Field, value: Any) -> Any:
    if value is None:
        return None if field.pointer else _ZEROS.get(field.node.kind)
    return _printed(field.node, value)


def immutable_struct(
    type_name: str, value: Any, old: Any, path: Path, table: Table = DEFAULT_TABLE
) -> list[FieldError]:
    if (value is None) == (old is None) and same(value, old):  # an empty struct is still set
        return []
    return [invalid(path, None if value is None else go_struct(type_name, value, table), IMMUTABLE)]


def difference(old: Any, new: Any) -> str:
    """The hunks of a unified diff, which follow the message about a struct that may not change."""
    before, after = (
        json.dumps(side, indent=1, ensure_ascii=False).translate(_GO_ESCAPES).split("\n")[:_MAX_DIFF_LINES]
        for side in (old, new)
    )
    return "".join(f"{line}\n" for line in list(unified_diff(before, after, lineterm=""))[2:])
