"""Objects are plain dicts. These are the few things that everyone does with them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import orjson

Object = dict[str, Any]
T = TypeVar("T")


class Qualified(NamedTuple):
    """A resource or a kind with its API group, printed as messages do: `deployments.apps`."""

    group: str
    name: str

    def __str__(self) -> str:
        return f"{self.name}.{self.group}" if self.group else self.name


def clone(value: T) -> T:
    """A deep copy of JSON data, ten times as fast as `copy.deepcopy`."""
    copied: T = orjson.loads(orjson.dumps(value))
    return copied


def copies(value: T) -> Iterator[T]:
    """For attempts that change their value and are seldom repeated: the value itself, then copies of it as it was."""
    saved = orjson.dumps(value)
    yield value
    while True:
        yield orjson.loads(saved)


def dig(value: Any, *keys: str) -> Any:
    """The value below a chain of keys, or None where the chain breaks."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def same(left: Any, right: Any) -> bool:
    """Equality as Go's API types have it, where null, empty and absent lists and maps are alike."""
    if left == right:
        return True
    if isinstance(left, dict) and isinstance(right, dict):
        return _same_fields(left, right)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return left in (None, [], {}) and right in (None, [], {})


def _same_fields(left: Object, right: Object) -> bool:
    for key in left | right:
        ours, theirs = left.get(key), right.get(key)
        # Shaping drops the empty maps of a struct, so `{}` here is a struct that is set, such as `emptyDir: {}`.
        if ours != theirs and ((ours, theirs) in ((None, {}), ({}, None)) or not same(ours, theirs)):
            return False
    return True


def split_api_version(api_version: str) -> tuple[str, str]:
    """The group and the version; the core group is empty."""
    group, _, version = api_version.rpartition("/")
    return group, version


def join_api_version(group: str, version: str) -> str:
    return f"{group}/{version}" if group else version


def labels_of(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def annotations_of(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("annotations") or {}


def controller_of(obj: Object) -> Object | None:
    """The owner reference that has `controller` set."""
    owners: Iterable[Object] = obj["metadata"].get("ownerReferences") or ()
    for owner in owners:  # a generator would double the cost
        if owner.get("controller"):
            return owner
    return None


def condition_of(obj: Object, kind: str) -> Object | None:
    """The status condition of this type."""
    conditions: Iterable[Object] = dig(obj, "status", "conditions") or ()
    for found in conditions:
        if found.get("type") == kind:
            return found
    return None
