"""Which keywords a node of a schema may have, and how the list and map types must fit it."""

from collections.abc import Iterator
from typing import Any

from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...meta.rules import one_of
from ...schema.structural.structure import EMBEDDED, IDENTITY, JUNCTORS, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES

UNSUPPORTED = ("id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref")
_TYPES = ("array", "boolean", "integer", "number", "object", "string")
_HOLDERS = frozenset({"additionalProperties", "properties", "not", *JUNCTORS, "definitions", "items", "dependencies"})
_BY_NAME = ("properties", "definitions", "dependencies")
_RESTRICTED = frozenset({*UNSUPPORTED, "uniqueItems", "additionalProperties", PRESERVE, MAP_TYPE, LIST_TYPE, LIST_KEYS})
_IN_A_SET = "must be atomic as item of a list with x-kubernetes-list-type=set"
_IN_A_MAP = "if parent array's x-kubernetes-list-type is map"


def children(node: Object) -> Iterator[tuple[str, str | int | None, Object]]:
    """Each schema right inside this one, after its keyword and its name or index there."""
    for keyword, held in node.items():
        if keyword in _HOLDERS:
            members = held.items() if keyword in _BY_NAME else enumerate(held) if type(held) is list else [(None, held)]
            yield from ((keyword, place, child) for place, child in members if type(child) is dict)


def path_to(path: Path, keyword: str, place: str | int | None) -> Path:
    return path / keyword if place is None else (path / keyword)[place]


def all_nodes(schema: Object) -> list[Object]:
    nodes = [schema]
    for node in nodes:
        if not _HOLDERS.isdisjoint(node):
            nodes += [child for _, _, child in children(node)]
    return nodes


def validate_keywords(schema: Object, path: Path) -> list[FieldError]:
    found: list[FieldError] = []

    def visit(node: Object, path: Path, in_identity: bool, no_defaults: str) -> None:
        found.extend(_validate_node(node, path, in_identity, no_defaults))
        for keyword, place, child in children(node):
            identifies = keyword == "properties" and place in IDENTITY and bool(node is schema or node.get(EMBEDDED))
            why = no_defaults
            if identifies and node is schema:
                why = f"in top-level {place}"
            elif in_identity and keyword == "additionalProperties":
                why = "inside additionalProperties applying to object metadata"
            visit(child, path_to(path, keyword, place), in_identity or identifies, why)

    visit(schema, path, False, "")
    return found


def _validate_node(node: Object, path: Path, in_identity: bool, no_defaults: str) -> Errors:
    if node.get("type", "object") not in _TYPES:
        yield from one_of(node["type"], path / "type", _TYPES)
        if node["type"] == "null":
            yield forbidden(path / "type", "type cannot be set to null, use nullable as an alternative")
    if no_defaults and "default" in node:
        yield forbidden(path / "default", f"must not be set {no_defaults}")
    if type(node.get("items")) is list:
        yield forbidden(path / "items", "items must be a schema object and not an array")
    if in_identity and node.get(EMBEDDED):
        yield forbidden(path / EMBEDDED, "must not be used inside of resource meta")
    if not _RESTRICTED.isdisjoint(node):
        yield from _validate_restricted(node, path)
        yield from _validate_topology(node, path)
    if node.get(RULES):
        from ...cel.schema_rules import validate_rule_options

        yield from validate_rule_options(node, path)


def _validate_restricted(node: Object, path: Path) -> Errors:
    for keyword in UNSUPPORTED:
        if keyword in node and (node[keyword] or keyword not in ("patternProperties", "definitions")):
            yield forbidden(path / keyword, f"{keyword} is not supported")
    if node.get("uniqueItems"):
        why = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic"
        yield forbidden(path / "uniqueItems", why)
    if node.get("properties") and node.get("additionalProperties", True) is not True:
        yield forbidden(path / "additionalProperties", "additionalProperties and properties are mutual exclusive")
    if node.get(PRESERVE) is False:
        yield invalid(path / PRESERVE, False, "must be true or undefined")


def must_be(wanted: str, found: Any, path: Path, condition: str) -> Errors:
    if found != wanted:
        why = f"must be {wanted} {condition}"
        yield invalid(path, found, why) if found else required(path, why)


def _validate_topology(node: Object, path: Path) -> Errors:
    list_type, items = node.get(LIST_TYPE), node.get("items")
    if MAP_TYPE in node:
        yield from must_be("object", node.get("type"), path / "type", f"if {MAP_TYPE} is specified")
        yield from one_of(node[MAP_TYPE], path / MAP_TYPE, ("atomic", "granular"))
    if list_type is not None:
        yield from must_be("array", node.get("type"), path / "type", f"if {LIST_TYPE} is specified")
        yield from one_of(list_type, path / LIST_TYPE, ("atomic", "set", "map"))
    if node.get(LIST_KEYS):
        yield from must_be("map", list_type, path / LIST_TYPE, f"if {LIST_KEYS} is non-empty")
    if list_type == "map":
        yield from _validate_keyed_list(node.get(LIST_KEYS) or [], items, path)
    if type(items) is not dict or list_type not in ("set", "map"):
        return
    if list_type == "set" and node.get("type") == "array":
        if items.get("type") == "array" and items.get(LIST_TYPE, "atomic") != "atomic":
            yield invalid(path / "items" / LIST_TYPE, items[LIST_TYPE], _IN_A_SET)
        if items.get("type") == "object" and items.get(MAP_TYPE) != "atomic":
            yield invalid(path / "items" / MAP_TYPE, items.get(LIST_TYPE), _IN_A_SET)
    if items.get("nullable"):
        yield forbidden(path / "items" / "nullable", f"cannot be nullable when {LIST_TYPE} is {list_type}")


def _validate_keyed_list(keys: list[str], items: Any, path: Path) -> Errors:
    if not keys:
        yield required(path / LIST_KEYS, f"must not be empty if {LIST_TYPE} is map")
    if items is None:
        yield required(path / "items", f"must have a schema if {LIST_TYPE} is map")
        return
    if type(items) is list:
        yield invalid(path / "items", items, f"must only have a single schema if {LIST_TYPE} is map")
        return
    is_object = items.get("type") == "object"
    if not is_object:
        yield invalid(path / "items" / "type", items.get("type", ""), f"must be object {_IN_A_MAP}")
    elif len(set(keys)) < len(keys):
        yield invalid(path / LIST_KEYS, keys, "must not contain duplicate entries")
    for key in keys:
        field, its_path = items.get("properties", {}).get(key), (path / "items" / "properties")[key]
        if field is None:
            if is_object:
                yield invalid(path / LIST_KEYS, keys, "entries must all be names of item properties")
            continue
        if is_object and field.get("type") in ("array", "object"):
            yield invalid(its_path / "type", "object", f"must be a scalar type {_IN_A_MAP}")
        if key not in items.get("required", ()) and "default" not in field:
            why = f"this property is in {LIST_KEYS}, so it must have a default or be a required property"
            yield required(its_path / "default", why)
        if field.get("nullable"):
            yield forbidden(its_path / "nullable", f"this property is in {LIST_KEYS}, so it cannot be nullable")
