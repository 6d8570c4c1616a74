"""The three types in a CRD's schema that hold either a schema or something else."""

from typing import Any

from . import table
from .errors import DecodeError
from .node import Node

PREFIX = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
SCHEMA = PREFIX + "JSONSchemaProps"
OR_BOOL, OR_SCHEMAS, OR_STRINGS = SCHEMA + "OrBool", SCHEMA + "OrArray", SCHEMA + "OrStringArray"
UNIONS = (OR_BOOL, OR_SCHEMAS, OR_STRINGS)


def member(union: str, value: Any) -> Node | None:
    """The type that `value` has in this union, or None if Go ignores such a value."""
    schema = table.named(SCHEMA)
    if type(value) is dict:
        return schema
    if union == OR_BOOL:
        if type(value) is not bool:
            raise DecodeError("boolean or JSON schema expected")
        return schema.fields["nullable"].node
    if type(value) is list:
        return schema.fields["allOf" if union == OR_SCHEMAS else "required"].node
    return None
