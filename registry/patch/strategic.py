"""Strategic merge patch: a merge patch whose lists merge as the schema says, steered by `$` directives."""

from typing import Any

from ..gocompat.text import plain, quote
from ..meta.objects import Object
from ..schema.node import Field, Node
from .errors import MalformedPatch, NestedLists, PatchError
from .list_order import arrange, identity, positions, wrong_type
from .merge_patch import without_nulls

_DIRECTIVE = "$patch"
_RETAIN_KEYS = "$retainKeys"
_ORDER = "$setElementOrder"
_DELETE_VALUES = "$deleteFromPrimitiveList"


def apply_strategic_patch(document: Object, patch: Object, node: Node) -> Object:
    if "$" in "".join(patch):
        return _follow_directive(patch) if _DIRECTIVE in patch else _patch_as_directed(document, patch, node)
    result = document.copy()
    for name, value in patch.items():
        _patch_field(result, name, value, node)
    return result


def _patch_as_directed(document: Object, patch: Object, node: Node) -> Object:
    result = _retained(document, patch) if _RETAIN_KEYS in patch else document.copy()
    orders = _directed_fields(patch, _ORDER, "invalid patch format of setElementOrder list")
    deletions = _directed_fields(patch, _DELETE_VALUES, "invalid patch format of primitive list")
    for name, order in orders.items():
        _patch_in_order(result, patch, name, order, node)
    for name, value in patch.items():
        if name not in orders and name != _RETAIN_KEYS and not name.startswith((_ORDER, _DELETE_VALUES)):
            _patch_field(result, name, value, node)
    for name, values in deletions.items():
        _delete_values(result, name, values, node)
    return result


def _follow_directive(patch: Object) -> Object:
    if patch[_DIRECTIVE] == "replace":
        return {key: value for key, value in patch.items() if key != _DIRECTIVE}
    if patch[_DIRECTIVE] == "delete":
        return {}
    raise _unknown_directive(patch)


def _unknown_directive(patch: Object) -> PatchError:
    return PatchError(f"unknown patch type: {plain(patch[_DIRECTIVE])} in map: {plain(patch)}")


def _retained(document: Object, patch: Object) -> Object:
    """The listed fields only. The patch may not set any other."""
    names = patch[_RETAIN_KEYS]
    if isinstance(names, list):
        kept = {name for name in names if isinstance(name, str)} | {_RETAIN_KEYS}
        stated = (key for key, value in patch.items() if value is not None)
        if all(key in kept or key.startswith((_ORDER, _DELETE_VALUES)) for key in stated):
            return {key: value for key, value in document.items() if key in kept}
    raise MalformedPatch("invalid patch format of retainKeys")


def _directed_fields(patch: Object, directive: str, complaint: str) -> Object:
    """The values of keys such as `directive/field`, by field."""
    found = {}
    for key, value in patch.items():
        if key.startswith(directive):
            if not key.startswith(directive + "/"):
                raise MalformedPatch(complaint)
            found[key[len(directive) + 1 :]] = value
    return found


def _patch_field(result: Object, name: str, value: Any, node: Node) -> None:
    current = result.get(name)
    if isinstance(value, dict) and isinstance(current, dict):
        field = _field(node, name)
        replaced = "replace" in field.patch_strategy
        result[name] = value if replaced else apply_strategic_patch(current, value, field.node)
    elif isinstance(value, list) and isinstance(current, list):
        field = _list_field(node, name)
        result[name] = _merge_list(current, value, field) if "merge" in field.patch_strategy else value
    elif value is None or _has_directive(value):
        result.pop(name, None)
    else:
        result[name] = _without_directives(without_nulls(value))


def _delete_values(result: Object, name: str, values: Any, node: Node) -> None:
    current = result.get(name)
    if values is None:
        result.pop(name, None)
    elif isinstance(values, list) and isinstance(current, list):
        field = _list_field(node, name)
        if _item_type(current, values) is dict:
            result[name] = _merge_list(current, values, field)
        else:
            unwanted = {identity(value, "") for value in values}
            result[name] = [value for value in current if identity(value, "") not in unwanted]
    elif type(values) is type(current):
        _patch_field(result, name, values, node)


def _patch_in_order(result: Object, patch: Object, name: str, order: Any, node: Node) -> None:
    current, items = result.get(name, []), patch.get(name, [])
    for value in (order, current, items):
        if not isinstance(value, list):
            raise wrong_type([], value)
    field = _list_field(node, name)
    _check_order(items, order, field.patch_key)
    if name not in result and name not in patch:
        return
    if _item_type(current, items) is None:
        raise PatchError("no elements in any of the given slices")
    if name not in result:
        merged = _without_directives(items)
    elif name not in patch:
        merged = current
    elif "merge" in field.patch_strategy:
        merged = _merge_list(current, items, field)
        current = _as_merging_leaves(current, items, field.patch_key)
    else:
        merged = items
    result[name] = arrange(merged, order, current, field.patch_key)


def _as_merging_leaves(current: list[Any], items: list[Any], merge_key: str) -> list[Any]:
    """The real server deletes in place, so new items fill the freed slots at the end and count as live ones."""
    survivors = _survivors(current, items, merge_key) if merge_key else current
    known = {identity(item, merge_key) for item in survivors}
    added = [item for item in items if not _has_directive(item) and identity(item, merge_key) not in known]
    return (survivors + added)[: len(current)]


def _check_order(items: list[Any], order: list[Any], merge_key: str) -> None:
    if not order:
        return
    remaining = (identity(entry, merge_key) for entry in order)
    if not all(identity(item, merge_key) in remaining for item in items if not _has_directive(item)):
        raise PatchError(f"The order in patch list:\n{plain(items)}\n doesn't match {_ORDER} list:\n{plain(order)}\n")


def _merge_list(current: list[Any], items: list[Any], field: Field) -> list[Any]:
    merge_key = field.patch_key
    if _item_type(current, items) is not dict:
        distinct = {identity(value, ""): value for value in current + items}
        return arrange(list(distinct.values()), items, current, merge_key)
    element = field.node.item or field.node
    if not merge_key:
        raise PatchError(f"cannot merge lists without merge key for {_go_kind(element)}")
    survivors = _survivors(current, items, merge_key)
    stated = [item for item in items if _DIRECTIVE not in item]
    if any(item.get(_DIRECTIVE) == "replace" for item in items):
        return arrange(stated, [], stated, merge_key)
    merged = survivors.copy()
    index_of = positions(identity(item, merge_key) for item in merged)
    for item in stated:
        index = index_of.setdefault(identity(item, merge_key), len(merged))
        if index == len(merged):
            merged.append(item)
        else:
            merged[index] = apply_strategic_patch(merged[index], item, element)
    only_edits_one = len(stated) == 1 and len(survivors) == len(merged) == len(index_of)
    return merged if only_edits_one else arrange(merged, stated, survivors, merge_key)


def _survivors(current: list[Any], items: list[Any], merge_key: str) -> list[Any]:
    deleted = set()
    for item in filter(_has_directive, items):
        if item[_DIRECTIVE] == "delete":
            deleted.add(identity(item, merge_key))
        elif item[_DIRECTIVE] == "merge":
            raise PatchError("merging lists cannot yet be specified in the patch")
        elif item[_DIRECTIVE] != "replace":
            raise _unknown_directive(item)
    return [item for item in current if identity(item, merge_key) not in deleted] if deleted else current


def _item_type(current: list[Any], items: list[Any]) -> type | None:
    types = list(dict.fromkeys(map(type, current + items)))
    if types[:1] == [list]:
        raise NestedLists
    if len(types) > 1 or type(None) in types:
        raise PatchError(f"list element types are not identical: {plain([current, items])}")
    return types[0] if types else None


def _has_directive(value: Any) -> bool:
    return isinstance(value, dict) and _DIRECTIVE in value


def _without_directives(value: Any) -> Any:
    """Where there is nothing to patch, an object with a directive stands for nothing."""
    if isinstance(value, dict):
        return {key: _without_directives(item) for key, item in value.items() if not _has_directive(item)}
    if isinstance(value, list):
        return [_without_directives(item) for item in value if not _has_directive(item)]
    return value


def _field(node: Node, name: str) -> Field:
    if name in node.fields:
        return node.fields[name]
    if _go_kind(node) != "struct":
        raise PatchError(f"merging an object in json but data type is not struct, instead is: {_go_kind(node)}")
    struct = node.name.rpartition(".")[2]
    raise PatchError(f"unable to find api field in struct {struct} for the json field {quote(name)}")


def _list_field(node: Node, name: str) -> Field:
    field = _field(node, name)
    if field.node.kind != "list" and not field.pointer:
        raise PatchError("expected slice or array type, but got: struct")
    return field


def _go_kind(node: Node) -> str:
    if node.kind in ("any", "quantity", "intorstring", "time", "microtime"):
        return "struct"
    return "slice" if node.kind in ("list", "bytes") else node.kind
