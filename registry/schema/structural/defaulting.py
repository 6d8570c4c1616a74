"""A schema's defaults, which apply inside whatever is present."""

from typing import Any

from ...meta.objects import clone
from .structure import Schema


def fill_defaults(value: Any, schema: Schema) -> None:
    """In place. A null that the schema does not allow counts as absent."""
    if type(value) is dict:
        for name, default in schema.defaults.items():
            if name not in value:
                value[name] = clone(default)
        properties, others = schema.properties, schema.values
        if properties or others:
            for name in value:
                if child := properties.get(name, others):
                    _fill_member(value, name, child)
    elif type(value) is list and (items := schema.items):
        for index in range(len(value)):
            _fill_member(value, index, items)


def _fill_member(holder: Any, place: str | int, schema: Schema) -> None:
    member = holder[place]
    if member is None and not schema.nullable:
        member = holder[place] = clone(schema.default)
    if type(member) is dict or type(member) is list:
        fill_defaults(member, schema)
