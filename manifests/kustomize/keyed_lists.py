"""Merges a list whose items have keys, as a container has a name, and a port a number and a protocol.

Where items repeat a key or leave one out, kustomize pairs, drops and doubles them in ways that follow from its steps
and from no simpler rule. So the steps are the same here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress, count
from typing import Any

from .scalars import ABSENT, is_null, text_at

Identity = tuple[str, ...]  # a text for each key, which is empty if the item lacks it


class _Items:
    """A list in order. Items are only ever compared with those that share their first key."""

    def __init__(self, keys: tuple[str, ...], items: Iterable[Any] = ()) -> None:
        self.by_position: dict[int, Any] = {}
        self._keys, self._counter = keys, count()
        self._relatives: defaultdict[str, list[int]] = defaultdict(list)
        for item in items:
            self.append(item)

    def append(self, item: Any) -> None:
        self.by_position[position := next(self._counter)] = item
        self._relatives[text_at(item, self._keys[0])].append(position)

    def first(self, identity: Identity) -> int:
        """The position of the first item with the values that are given, or -1."""
        given = {key: value for key, value in zip(self._keys, identity, strict=True) if value}
        return next(iter(self._having(given)), -1) if given else -1

    def remove(self, identity: Identity) -> None:
        for position in self._having(dict(zip(self._keys, identity, strict=False))):
            del self.by_position[position]

    def put(self, identity: Identity, item: Any) -> None:
        positions = self._having(dict(zip(self._keys, identity, strict=False)))
        self.by_position |= dict.fromkeys(positions, item)
        if not positions:
            self.append(item)

    def _having(self, values: dict[str, str]) -> list[int]:
        """An empty value fits any, but the item must have the key."""
        first = values.get(self._keys[0])
        return [
            position
            for position in (self._relatives[first] if first else self.by_position)
            if isinstance(item := self.by_position.get(position), dict)
            and all(key in item and value in ("", text_at(item, key)) for key, value in values.items())
        ]


def merge_items(old: list[Any], patch: list[Any], keys: tuple[str, ...], merge: Callable[[Any, Any], Any]) -> list[Any]:
    """`old` is `patch` itself if the list is new."""
    keys, identities = _in_use(keys, _identities([*patch, *old], keys))
    changes, result = _Items(keys, patch), _Items(keys)
    kept = changes if old is patch else _Items(keys, old)
    for identity in identities:
        position, change = kept.first(identity), changes.by_position.get(changes.first(identity), ABSENT)
        before = kept.by_position.get(position, ABSENT)
        replaces = text_at(change, "$patch") == "replace" and before is not change
        item = ABSENT if before is change is ABSENT else merge(before, change)
        if item is ABSENT or item == {}:
            kept.remove(identity)
            continue
        item |= {key: value for key, value in zip(keys, identity, strict=True) if value and key not in item}
        result.put(identity, item)
        if before is not ABSENT and not replaces:
            kept.by_position[position] = item
    for item in kept.by_position.values():
        if is_null(item) or item == {}:
            continue
        given = tuple(text_at(item, key) for key in keys if isinstance(item, dict) and key in item)
        if len(given) < len(keys):
            result.append(item)
        if len(keys) > 1 or not given:
            result.remove(given)
        result.put(given, item)
    return list(result.by_position.values())


def _identities(items: list[Any], keys: tuple[str, ...]) -> list[Identity]:
    """Those of the items, with their gaps filled from any other that agrees with them."""
    found = list(dict.fromkeys(tuple(text_at(item, key) for key in keys) for item in items))
    relatives = defaultdict(list)
    for position, identity in enumerate(found):
        relatives[identity[0]].append(position)
    for position, identity in enumerate(found):
        for other in range(len(found)) if "" in relatives else relatives[identity[0]]:
            pairs = list(zip(identity, found[other], strict=True))
            same = [ours == theirs for ours, theirs in pairs if ours == theirs or (ours and theirs)]
            if same and all(same):  # a key that both lack is enough to have in common
                found[position] = found[other] = tuple(ours or theirs for ours, theirs in pairs)
    return found


def _in_use(keys: tuple[str, ...], identities: list[Identity]) -> tuple[tuple[str, ...], list[Identity]]:
    """Without the keys that no item has, unless none has any."""
    used = [any(values) for values in zip(*identities, strict=True)]
    if not any(used):
        return keys, identities
    return tuple(compress(keys, used)), [tuple(compress(identity, used)) for identity in identities]
