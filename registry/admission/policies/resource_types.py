"""The CEL type of a resource's objects."""

from collections.abc import Iterator, Mapping

from ...catalog.resource import Resource
from ...cel.escaping import escape, unescape
from ...cel.schemas import type_of
from ...cel.types import BOOL, BYTES, DOUBLE, DYN, INT, STRING, TIMESTAMP, Type, list_of, map_of
from ...schema.node import Node

_OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"
# A quantity's schema has no type, so the real server does not see it either, nor a map of them.
_SCALARS = {
    "string": STRING,
    "bytes": BYTES,
    "bool": BOOL,
    "int32": INT,
    "int64": INT,
    "float": DOUBLE,
    "intorstring": DYN,
    "time": TIMESTAMP,
    "microtime": TIMESTAMP,
}


def type_of_resource(resource: Resource) -> Type:
    name = f"kubernetes.{resource.kind}"
    if node := resource.table.kind_node(resource.api_version, resource.kind):
        return _struct_type(node)
    identity = {"apiVersion": STRING, "kind": STRING, "metadata": _struct_type(resource.table.named(_OBJECT_META))}
    declared = type_of(resource.scheme.codecs[resource.api_version].openapi_schema, name)
    return Type(name, fields=dict((declared and declared.fields) or {}) | identity)


def _struct_type(node: Node) -> Type:
    return Type(f"kubernetes.{node.go_type}", fields=_Fields(node))


def _type_of(node: Node) -> Type | None:
    if node.kind == "struct":
        return _struct_type(node)
    if node.item and (item := _type_of(node.item)):
        return list_of(item) if node.kind == "list" else map_of(STRING, item)
    return _SCALARS.get(node.kind)


class _Fields(Mapping[str, Type]):
    """By escaped name. Each is made when asked for, as types refer to themselves."""

    def __init__(self, node: Node) -> None:
        self._node = node

    def __getitem__(self, escaped: str) -> Type:
        if (found := _type_of(self._node.fields[unescape(escaped)].node)) is None:
            raise KeyError(escaped)
        return found

    def __iter__(self) -> Iterator[str]:
        return (escaped for escaped in map(escape, self._node.fields) if escaped in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
