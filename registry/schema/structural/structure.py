"""A node of an OpenAPI schema, read once. Its children are read when a value first reaches them."""

from functools import cached_property
from typing import Any

from ...meta.objects import Object

PRESERVE = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_TYPE = "x-kubernetes-list-type"
LIST_KEYS = "x-kubernetes-list-map-keys"
MAP_TYPE = "x-kubernetes-map-type"
RULES = "x-kubernetes-validations"
JUNCTORS = ("allOf", "anyOf", "oneOf")
IDENTITY = ("apiVersion", "kind", "metadata")  # the fields that every resource has, declared or not


class Schema:
    def __init__(self, source: Object) -> None:
        self.source = source
        declared = source.get("type")
        self.types = ("integer", "string") if source.get(INT_OR_STRING) else (declared,) if declared else ()
        self.nullable = bool(source.get("nullable"))
        self.default = source.get("default")
        self.preserves = bool(source.get(PRESERVE))
        self.embedded = bool(source.get(EMBEDDED))
        self.list_type = source.get(LIST_TYPE)
        self.has_junctors = not source.keys().isdisjoint((*JUNCTORS, "not"))

    @cached_property
    def properties(self) -> "dict[str, Schema]":
        return {name: Schema(child) for name, child in self.source.get("properties", {}).items()}

    @cached_property
    def values(self) -> "Schema | None":
        """Of the keys that are no property."""
        return _child(self.source.get("additionalProperties"))

    @cached_property
    def items(self) -> "Schema | None":
        return _child(self.source.get("items"))

    @cached_property
    def defaults(self) -> Object:
        return {name: child.default for name, child in self.properties.items() if child.default is not None}

    @cached_property
    def junctors(self) -> "dict[str, list[Schema]]":
        found = {name: [*map(Schema, self.source.get(name, ()))] for name in JUNCTORS}
        return found | {"not": [Schema(self.source["not"])] if "not" in self.source else []}

    def field(self, name: str) -> "Schema | None":
        return self.properties.get(name) or self.values

    def key_of(self, item: Any) -> Object:
        """What identifies an item of this list, which is of type map."""
        return {name: item[name] for name in self.source[LIST_KEYS] if name in item} if type(item) is dict else {}


def _child(source: Any) -> Schema | None:
    return Schema(source) if type(source) is dict else None
