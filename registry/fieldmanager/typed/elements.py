"""The steps that name the elements of a set or of a keyed list."""

from operator import itemgetter
from typing import Any

from ...gocompat.text import quote
from ...meta.memo import remember
from ...schema.node import Node
from ..steps import key_step, value_step

_ABSENT: Any = object()
_KEPT_STEPS, _LONGEST_KEPT_STEP = 512, 160


class Unidentifiable(Exception):
    """An element of a set or of a keyed list that no path can name."""


class Elements(dict[Any, str]):
    """Of one type of list. The same names come again and again, so it keeps their steps, by the values of the keys."""

    __slots__ = ("_defaults", "_keys", "_values_of")

    def __init__(self, node: Node) -> None:
        self._keys = node.keys
        self._values_of = itemgetter(*node.keys) if node.keys else None
        declared = node.item.fields if node.item and node.keys else {}
        defaults = (declared[name].default if name in declared else None for name in node.keys)
        self._defaults = tuple(_ABSENT if default is None else default for default in defaults)

    def steps(self, elements: list[Any]) -> list[str]:
        """Raises Unidentifiable."""
        if self._values_of:
            try:
                return [*map(self.__getitem__, map(self._values_of, elements))]
            except (KeyError, TypeError):  # a key is left out, or is no scalar
                pass
        return [self.step(element) for element in elements]

    def step(self, element: Any) -> str:
        """Raises Unidentifiable."""
        if not self._keys:
            return _set_step(element)
        if type(element) is not dict:
            what = "a null element" if element is None else "non-map elements"
            raise Unidentifiable(f"associative list with keys may not have {what}")
        values = tuple(map(element.get, self._keys, self._defaults))
        try:
            return self[values]
        except TypeError:  # a key's value is a list or a map
            return self._key_step(values)

    def __missing__(self, key: Any) -> str:
        values = key if type(key) is tuple else (key,)
        step = self._key_step(values)
        if len(step) > _LONGEST_KEPT_STEP or 0 in values or 1 in values:  # to a dict, `true` is 1
            return step
        return remember(self, key, step, limit=_KEPT_STEPS)

    def _key_step(self, values: tuple[Any, ...]) -> str:
        key = dict(zip(self._keys, values, strict=True))
        if _ABSENT in values:
            key = {name: value for name, value in key.items() if value is not _ABSENT}
        if key:
            return key_step(key)
        raise Unidentifiable(
            "associative list with keys has an element that omits all key fields "
            f"[{' '.join(map(quote, self._keys))}] (and doesn't have default values for any key fields)"
        )


def _set_step(element: Any) -> str:
    if isinstance(element, dict):
        raise Unidentifiable("associative list without keys has an element that's a map type")
    if isinstance(element, list):
        raise Unidentifiable("not supported: associative list with lists as elements")
    if element is None:
        raise Unidentifiable("associative list without keys has an element that's an explicit null")
    return value_step(element)
