"""Values at run time. JSON's are themselves; the other classes each name their CEL type as `kind`."""

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..gocompat.times import parse_exact_time
from .errors import EvalError, no_overload
from .meter import Meter
from .types import DURATION, OPTIONAL, TIMESTAMP

ABSENT: Any = object()
SECOND = 10**9
_YEARS_1_TO_9999 = range(-62135596800 * SECOND, 253402300800 * SECOND)


class Uint(int):
    kind = "uint"


@dataclass(frozen=True, order=True, slots=True)
class Timestamp:
    kind: ClassVar = TIMESTAMP.name
    nanos: int
    offset: int = field(default=0, compare=False)  # of its zone, in seconds

    def __post_init__(self) -> None:
        if self.nanos not in _YEARS_1_TO_9999:
            raise EvalError("timestamp overflow")

    @classmethod
    def parse(cls, text: str) -> "Timestamp":
        """Raises ValueError."""
        seconds, nanos = parse_exact_time(text)
        return cls(seconds * SECOND + nanos, zone_offset(text[-6:]) or 0)


def zone_offset(text: str) -> int | None:
    """The seconds of a zone such as `-02:30`."""
    found = re.fullmatch(r"([-+]?)([0-9]{1,2}):([0-9]{1,2})", text)
    return (int(found[2]) * 3600 + int(found[3]) * 60) * (-1 if found[1] == "-" else 1) if found else None


@dataclass(frozen=True, order=True, slots=True)
class Duration:
    kind: ClassVar = DURATION.name
    nanos: int


@dataclass(frozen=True, slots=True)
class TypeName:
    kind: ClassVar = "type"
    name: str


@dataclass(frozen=True, slots=True)
class Maybe:
    kind: ClassVar = OPTIONAL
    value: Any = ABSENT


NOTHING = Maybe()


class Lazy(dict[str, Any]):
    """An object whose fields are worked out when first read. As a dict, it holds only those."""

    __slots__ = ()
    kind = "map"

    def has(self, name: str) -> bool:
        raise NotImplementedError

    def whole(self) -> dict[str, Any]:
        raise NotImplementedError


class Unordered(list[Any]):
    """A list of type `set`, or of type `map` if it has `keys`. It compares and joins by identity, not position."""

    __slots__ = ("keys",)
    kind = "list"

    def __init__(self, items: list[Any], keys: tuple[str, ...]) -> None:
        super().__init__(items)
        self.keys = keys

    def identity(self, item: Any) -> Any:
        if self.keys and isinstance(item, dict):
            return tuple(repr(find(item, key)) for key in self.keys)
        return repr(item.whole() if isinstance(item, Lazy) else item) if isinstance(item, dict | list) else item


_KINDS: dict[type, str] = {bool: "bool", int: "int", float: "double", str: "string", bytes: "bytes"}
_KINDS |= {type(None): "null_type", list: "list", dict: "map"}
NUMBERS = frozenset((int, Uint, float))
ORDERED = NUMBERS | {bool, str, bytes, Timestamp, Duration}


def kind_of(value: Any) -> str:
    return _KINDS.get(type(value)) or value.kind


def size_of(value: Any) -> int:
    """For pricing: what has no size counts as one."""
    return len(value) if isinstance(value, str | list | bytes | dict) else 1


def plain_map(value: dict[Any, Any]) -> dict[Any, Any]:
    return value.whole() if isinstance(value, Lazy) else value


def find(holder: dict[Any, Any], key: Any) -> Any:
    """The value of a map or an object at a key, or ABSENT."""
    if isinstance(holder, Lazy):
        return holder[key] if isinstance(key, str) and holder.has(key) else ABSENT
    return holder.get(key, ABSENT) if type(key) in ORDERED else ABSENT


def equal(meter: Meter, left: Any, right: Any) -> bool:
    one, other = type(left), type(right)
    if one in ORDERED:
        return bool(left == right) and (one is other or (one in NUMBERS and other in NUMBERS))
    meter.spend(0, 10 + size_of(left))
    if isinstance(left, dict) and isinstance(right, dict):
        left, right = plain_map(left), plain_map(right)
        return left.keys() == right.keys() and all(equal(meter, left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        if len(left) != len(right):
            return False
        if isinstance(left, Unordered):
            by_identity = {left.identity(item): item for item in left}
            left = [by_identity.get(left.identity(item), ABSENT) for item in right]
        return all(equal(meter, *pair) for pair in zip(left, right, strict=True))
    if one is Maybe and other is Maybe:
        return equal(meter, left.value, right.value)
    return one is other and bool(left == right)


def compare(left: Any, right: Any) -> int:
    one, other = type(left), type(right)
    if one in NUMBERS and other in NUMBERS:
        if left != left or right != right:
            raise EvalError("NaN values cannot be ordered")
    elif one is not other or one not in ORDERED:
        raise no_overload()
    return int(left > right) - int(left < right)


def checked_int(number: int) -> int:
    if not -(2**63) <= number < 2**63:
        raise EvalError("integer overflow")
    return number


def checked_uint(number: int) -> Uint:
    if not 0 <= number < 2**64:
        raise EvalError("unsigned integer overflow")
    return Uint(number)
