"""The three types in a CRD's schema that hold either a schema or something else."""

from typing import Any

from . import table
from .errors import DecodeError
from .node import Node

SCHEMA = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps"
OR_BOOL = SCHEMA + "OrBool"
# Each union, with a field of the schema that has the type of its other member.
UNIONS = {OR_BOOL: "nullable", SCHEMA + "OrArray": "allOf", SCHEMA + "OrStringArray": "required"}


def alternative(union: str) -> Node:
    return table.named(SCHEMA).fields[UNIONS[union]].node


def member(union: str, value: Any) -> Node | None:
    """The type that `value` has in this union, or None if Go ignores such a value."""
    if type(value) is dict:
        return table.named(SCHEMA)
    if type(value) is (bool if union == OR_BOOL else list):
        return alternative(union)
    if union == OR_BOOL:
        raise DecodeError("boolean or JSON schema expected")
    return None
