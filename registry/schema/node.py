"""What is known about the type of a value: from the generated table, or from a custom resource's schema."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

Kind = Literal[
    "struct",  # declared fields; with `item`, other keys are allowed too
    "map",
    "list",
    "string",
    "bytes",
    "bool",
    "int32",
    "int64",
    "float",
    "quantity",
    "intorstring",
    "time",
    "microtime",
    "any",  # free-form JSON: atomic if `atomic`, else maps merge by key and lists are replaced
]


@dataclass(eq=False)
class Node:
    """Nodes compare by identity, so they can key a cache of compiled functions."""

    kind: Kind
    name: str = ""  # a named type's OpenAPI name
    go_type: str = ""  # as Go's decoding errors print it, such as `[]v1.Container`
    item: "Node | None" = None  # of a list's elements or a map's values
    atomic: bool = False  # one manager owns all of it; a list that is not atomic is a set, or has `keys`
    keys: tuple[str, ...] = ()  # the fields that identify an element of a list
    load_fields: "Callable[[], dict[str, Field]]" = field(default=dict, repr=False)

    @cached_property
    def fields(self) -> "dict[str, Field]":
        """A struct's fields by JSON name, in Go's order. They load late because types refer to themselves."""
        return self.load_fields()


@dataclass(eq=False)
class Field:
    node: Node
    pointer: bool = False  # Go can tell its zero value from its absence
    omit_empty: bool = False
    default: Any = None  # the schema's own, which completes the key of a list element
    patch_strategy: tuple[str, ...] = ()  # "merge", "retainKeys", "replace"
    patch_key: str = ""
    omit_zero: bool = False  # left out when unset, although it is a struct in Go
    numbers: tuple[int, ...] = ()  # its protobuf field number, after those of the embedded structs that hold it
