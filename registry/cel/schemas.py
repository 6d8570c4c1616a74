"""A schema as rules see it: the types of its values, and how large those can be."""

from collections.abc import Iterator, Mapping

from ..meta.objects import Object
from ..schema.structural.structure import EMBEDDED, INT_OR_STRING
from .escaping import escape, unescape
from .types import BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, Type, list_of, map_of

MAX_REQUEST_BYTES = 3 * 2**20

_LONGEST = MAX_REQUEST_BYTES - 2  # a value without its quotes or brackets
_TEXT = {"type": "string"}
_IDENTITY = {"name": _TEXT, "generateName": _TEXT}
_SCALARS = {"boolean": BOOL, "integer": INT, "number": DOUBLE}
# The type of each, and its shortest and longest JSON.
_TIMES = {"duration": (DURATION, 3, 32), "date": (TIMESTAMP, 12, 12), "date-time": (TIMESTAMP, 21, 32)}


def with_identity(schema: Object) -> Object:
    """Rules on a whole resource can read its kind and its name, whether or not the schema lists them."""
    properties = schema.get("properties") or {}
    metadata = properties.get("metadata") or {}
    listed = properties.keys() >= {"kind", "apiVersion"} and (metadata.get("properties") or {}).keys() >= {*_IDENTITY}
    added = {"kind": _TEXT, "apiVersion": _TEXT, "metadata": {"type": "object", "properties": _IDENTITY}}
    return schema if listed else schema | {"properties": properties | added}


def values_of(schema: Object) -> Object | None:
    """The schema of a map's values."""
    values = schema.get("additionalProperties")
    return values if isinstance(values, dict) else None


def type_of(schema: Object, name: str = "selfType") -> Type | None:
    """None for a value that rules cannot see."""
    kind = schema.get("type", "")
    if schema.get(INT_OR_STRING):
        return Type(DYN.name, bound=4 * schema["maxLength"] if "maxLength" in schema else _LONGEST)
    if kind == "string":
        return _string_type(schema)
    if kind == "array" and isinstance(items := schema.get("items"), dict):
        item = type_of(items, f"{name}.@idx")
        return item and list_of(item, _count(schema, "maxItems", items, 1))
    if kind == "object" and (values := values_of(schema)) is not None:
        value = type_of(values, f"{name}.@elem")
        return value and map_of(STRING, value, _count(schema, "maxProperties", values, 6))
    if kind == "object":
        return Type(name, fields=_Fields(with_identity(schema) if schema.get(EMBEDDED) else schema, name))
    return _SCALARS.get(kind)


def smallest_json(schema: Object) -> int:
    if schema.get(INT_OR_STRING) or schema.get("type") in ("integer", "number"):
        return 1
    if schema.get("type") == "string" and schema.get("format") in _TIMES:
        return _TIMES[schema["format"]][1]
    required = set(schema.get("required") or ())
    properties = (with_identity(schema) if schema.get(EMBEDDED) else schema).get("properties") or {}
    needed = {name: field for name, field in properties.items() if name in required and field.get("default") is None}
    members = sum(len(name) + 4 + smallest_json(field) for name, field in needed.items() if _is_visible(field))
    return 4 if schema.get("type") == "boolean" else 2 + members


def _is_visible(schema: Object) -> bool:
    inner = schema.get("items") if schema.get("type") == "array" else values_of(schema)
    return _is_visible(inner) if isinstance(inner, dict) else bool(schema.get("type") or schema.get(INT_OR_STRING))


def _count(schema: Object, limit: str, member: Object, overhead: int) -> int:
    return max(int(schema[limit]), 0) if limit in schema else _LONGEST // (smallest_json(member) + overhead)


def _string_type(schema: Object) -> Type:
    form, length = schema.get("format"), schema.get("maxLength")
    if form in _TIMES:
        return Type(_TIMES[form][0].name, bound=_TIMES[form][2])
    if form == "byte":
        return Type(BYTES.name, bound=_LONGEST if length is None else max(length, 0))
    choices = (len(choice.encode()) if isinstance(choice, str) else 0 for choice in schema.get("enum") or ())
    return Type(STRING.name, bound=max(choices, default=_LONGEST) if length is None else 4 * max(length, 0))


class _Fields(Mapping[str, Type]):
    """By escaped name. A rule reads a few fields of what may be a very large schema, so each is made when asked for."""

    def __init__(self, schema: Object, name: str) -> None:
        self._properties = schema.get("properties") or {}
        self._name = name

    def __getitem__(self, escaped: str) -> Type:
        name = unescape(escaped)
        found = type_of(self._properties[name], f"{self._name}.{escaped}")
        if found is None or escape(name) != escaped:
            raise KeyError(escaped)
        return found

    def __iter__(self) -> Iterator[str]:
        return (escaped for escaped in map(escape, self._properties) if escaped in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
