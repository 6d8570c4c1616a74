"""How strategic merges tell list items apart, and the order that they leave them in."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..gocompat.text import plain
from ..gocompat.values import go_type
from .errors import PatchError


def identity(item: Any, merge_key: str) -> Hashable:
    """An item's merge key, or the item itself in a list of scalars."""
    if merge_key:
        if not isinstance(item, dict):
            raise wrong_type({}, item)
        if merge_key not in item:
            raise PatchError(f"map: {plain(item)} does not contain declared merge key: {merge_key}")
        item = item[merge_key]
    if isinstance(item, dict | list):
        raise PatchError(f"list items cannot be told apart by a value of type {go_type(item)}")
    return item if type(item) is str else (type(item).__name__, item)


def wrong_type(expected: Any, found: Any) -> PatchError:
    shown = "%!s(<nil>)" if found is None else go_type(found)
    return PatchError(f"expected a {go_type(expected)}, but received a {shown}")


def positions(identities: Iterable[Hashable]) -> dict[Hashable, int]:
    """Where each identity first appears."""
    first: dict[Hashable, int] = {}
    for index, name in enumerate(identities):
        first.setdefault(name, index)
    return first


def arrange(items: list[Any], wanted: list[Any], live: list[Any], merge_key: str) -> list[Any]:
    names, wanted_names, live_names = ([identity(item, merge_key) for item in each] for each in (items, wanted, live))
    return [items[index] for index in interleave(names, wanted_names, live_names)]


def interleave(names: Sequence[Hashable], wanted: Sequence[Hashable], live: Sequence[Hashable]) -> list[int]:
    """Indices into `names`: the wanted ones in that order, and each other one before those it precedes in `live`."""
    wanted_at, live_at = positions(wanted), positions(live)
    listed = sorted((wanted_at[name], index) for index, name in enumerate(names) if name in wanted_at)
    others = deque(
        sorted((live_at.get(name, len(live)), index) for index, name in enumerate(names) if name not in wanted_at)
    )
    order = []
    for _, index in listed:
        while others and others[0][0] < live_at.get(names[index], -1):
            order.append(others.popleft()[1])
        order.append(index)
    return order + [index for _, index in others]
