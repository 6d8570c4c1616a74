"""Lists of status conditions. None of these changes its arguments."""

from collections.abc import Iterable

from ...registry.meta.objects import Object, condition_of


def with_condition(conditions: Iterable[Object] | None, new: Object) -> list[Object]:
    """`new` takes the place of the one of its type, and keeps that one's transition time if the status is the same."""
    result = list(conditions or ())
    for index, old in enumerate(result):
        if old["type"] == new["type"]:
            since = old.get("lastTransitionTime") if old["status"] == new["status"] else None
            result[index] = new | {"lastTransitionTime": since} if since else new
            return result
    return [*result, new]


def without_condition(conditions: Iterable[Object] | None, kind: str) -> list[Object]:
    return [condition for condition in conditions or () if condition["type"] != kind]


def true_condition(obj: Object, kind: str) -> Object | None:
    found = condition_of(obj, kind)
    return found if found and found["status"] == "True" else None
