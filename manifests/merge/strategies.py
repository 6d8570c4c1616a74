"""The strategies that visit the tree, and give each element the value that `kubectl apply` would leave."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...registry.patch.list_order import interleave
from ...registry.patch.merge_patch import without_nulls
from .elements import UNSET, Element


def visit(element: Element) -> Any:
    """The merged value, or UNSET for a field that is dropped."""
    if element.local is UNSET:
        return element.remote if element.recorded is UNSET else UNSET
    if element.local is None:
        # For a custom resource, kubectl sends a null only when it is news.
        return element.remote if element.node is None and element.recorded is None else UNSET
    if type(element.local) is not type(element.remote):
        return _replace(element) if element.is_item else without_nulls(element.local)
    return _STRATEGIES[element.strategy](element)


def _replace(element: Element) -> Any:
    """The server takes the patch's value whole. In a built-in type's map, the nulls that it holds become zeros."""
    if element.node is None or element.kind == "primitive" or element.local is None:
        return without_nulls(element.local)
    sent = replace(element, remote=UNSET, recorded=UNSET if element.strategy == "replace" else element.recorded)
    if element.kind == "list":
        return [_replace(child) for child in sent.children.values() if child.local is not UNSET]
    values = {name: None if child.local is UNSET else _replace(child) for name, child in sent.children.items()}
    return {name: value for name, value in values.items() if value is not None or element.node.kind == "map"}


def _merge(element: Element) -> Any:
    merged = {name: value for name, child in element.children.items() if (value := visit(child)) is not UNSET}
    return _in_order(element, merged) if element.kind == "list" else merged


def _retain_keys(element: Element) -> Any:
    """Only the keys that local has, unless it has none."""
    retained = {name for name, value in element.local.items() if value is not None}
    return {name: value for name, value in _merge(element).items() if name in retained or not retained}


def _in_order(element: Element, merged: dict[Any, Any]) -> list[Any]:
    recorded, local, remote = element.parts
    if not element.merge_key and element.local == sorted(element.remote, key=str) and recorded.keys() <= local.keys():
        return list(element.remote)  # kubectl sorts remote's scalars before it looks for a change of order
    names = list(merged)
    # The server deletes keyed items in place, so new ones fill the freed slots at the end and count as live.
    live = names[: len(remote)] if element.merge_key else list(remote)
    return [merged[names[index]] for index in interleave(names, list(local), live)]


_STRATEGIES: dict[str, Callable[[Element], Any]] = {"merge": _merge, "replace": _replace, "retainKeys": _retain_keys}
