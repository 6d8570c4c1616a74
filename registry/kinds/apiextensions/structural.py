"""A schema must be structural: every value has one type, and junctors only check values that are declared outside."""

from ...gocompat.regex import compile_regex
from ...meta.field import Errors, FieldError, Path, forbidden, invalid, required
from ...meta.objects import Object
from ...schema.structural.structure import (
    EMBEDDED,
    INT_OR_STRING,
    JUNCTORS,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    PRESERVE,
    RULES,
)
from .keywords import children, must_be, path_to

_LOGIC = frozenset({*JUNCTORS, "not"})
_EITHER_TYPE = [{"type": "integer"}, {"type": "string"}]
_PLACES = {
    "": "at the root",
    "items": "for specified array items",
    "properties": "for specified object fields",
    "additionalProperties": "for specified object fields",
}
_NOT_IN_JUNCTORS = {
    **dict.fromkeys(("type", "title", "description", LIST_KEYS, RULES), "empty"),
    **dict.fromkeys(("additionalProperties", "default", LIST_TYPE, MAP_TYPE), "undefined"),
    **dict.fromkeys(("nullable", PRESERVE, EMBEDDED, INT_OR_STRING), "false"),
}
_FREE_IN_METADATA = ("type", "default", "properties", "example", "externalDocs")


def validate_structure(schema: Object, path: Path) -> list[FieldError]:
    found = list(_validate_root(schema, path))

    def visit(node: Object, path: Path, held_by: str) -> None:
        found.extend(_validate_node(node, path, held_by))
        for keyword, place, child in children(node):
            if keyword in _PLACES:
                visit(child, path_to(path, keyword, place), keyword)

    visit(schema, path, "")
    return found


def _validate_root(root: Object, path: Path) -> Errors:
    if "additionalProperties" in root:
        yield forbidden(path / "additionalProperties", "must not be used at the root")
    if root.get("type", "object") != "object":
        yield invalid(path / "type", root["type"], "must be object at the root")
    metadata = root.get("properties", {}).get("metadata", {})
    restricts_more = any(value != [] for key, value in metadata.items() if key not in _FREE_IN_METADATA)
    if restricts_more or metadata.get("properties", {}).keys() - {"name", "generateName"}:
        why = "must not specify anything other than name and generateName, but metadata is implicitly specified"
        yield forbidden((path / "properties")["metadata"], why)
    for keyword, place, branch in children(root):
        if keyword in _LOGIC:
            yield from _validate_declared(branch, root, path, path_to(path, keyword, place))


def _validate_node(node: Object, path: Path, held_by: str) -> Errors:
    declared, embedded = node.get("type"), node.get(EMBEDDED)
    if declared == "array" and "items" not in node:
        yield required(path / "items", "must be specified")
    if node.get(INT_OR_STRING):
        for keyword in (PRESERVE, EMBEDDED):
            if node.get(keyword):
                yield invalid(path / keyword, True, f"must be false if {INT_OR_STRING} is true")
    if embedded:
        yield from _validate_embedded(node, path)
    elif not (declared or node.get(INT_OR_STRING) or node.get(PRESERVE)):
        yield required(path / "type", f"must not be empty {_PLACES[held_by]}")
    if embedded or not held_by:
        for name, wanted in (("apiVersion", "string"), ("kind", "string"), ("metadata", "object")):
            field = node.get("properties", {}).get(name)
            if field is not None and field.get("type") != wanted:
                yield invalid((path / "properties")[name] / "type", field.get("type", ""), f"must be {wanted}")
    if "pattern" in node:
        yield from _validate_pattern(node["pattern"], path / "pattern")
    if not _LOGIC.isdisjoint(node):
        for keyword, place, branch in children(_without_either_type(node)):
            if keyword in _LOGIC:
                yield from _validate_branch(branch, path_to(path, keyword, place))


def _validate_embedded(node: Object, path: Path) -> Errors:
    yield from must_be("object", node.get("type"), path / "type", f"if {EMBEDDED} is true")
    if "additionalProperties" in node:
        yield forbidden(path / "additionalProperties", f"must not be used if {EMBEDDED} is set")
    if not node.get(PRESERVE) and not node.get("properties"):
        yield required(path / "properties", f"must not be empty if {EMBEDDED} is true without {PRESERVE}")


def _without_either_type(node: Object) -> Object:
    """A junctor may name types only to spell out int-or-string: as the anyOf, or as that of the first allOf."""
    if node.get("anyOf") == _EITHER_TYPE:
        node = node | {"anyOf": []}
    first, *rest = node.get("allOf") or [{}]
    return node | {"allOf": [first | {"anyOf": []}, *rest]} if first.get("anyOf") == _EITHER_TYPE else node


def _validate_pattern(pattern: str, path: Path) -> Errors:
    try:
        compile_regex(pattern)
    except ValueError as error:
        yield invalid(path, pattern, f"must be a valid regular expression, but isn't: {error}")


def _validate_branch(branch: Object, path: Path) -> Errors:
    for keyword, value in branch.items():
        is_set = keyword == "default" or (value is not False and value != [])
        if keyword in _NOT_IN_JUNCTORS and is_set:
            yield forbidden(path / keyword, f"must be {_NOT_IN_JUNCTORS[keyword]} to be structural")
    if "pattern" in branch:
        yield from _validate_pattern(branch["pattern"], path / "pattern")
    if "metadata" in branch.get("properties", ()):
        yield forbidden((path / "properties")["metadata"], "must not be specified in a nested context")
    for keyword, place, child in children(branch):
        if keyword != "additionalProperties":
            yield from _validate_branch(child, path_to(path, keyword, place))


def _validate_declared(branch: Object, node: Object | None, path: Path, branch_path: Path) -> Errors:
    """The real server asks this only of the root's junctors."""
    if node is None:
        yield required(path, f"because it is defined in {branch_path}")
        return
    for keyword, place, child in children(branch):
        inside = path_to(branch_path, keyword, place)
        if keyword in _LOGIC:
            yield from _validate_declared(child, node, path, inside)
        elif keyword in ("items", "properties"):
            declared = node.get(keyword) if place is None else node.get(keyword, {}).get(place)
            yield from _validate_declared(child, declared, path_to(path, keyword, place), inside)
