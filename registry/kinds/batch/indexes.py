"""Sets of completion indexes, written as `1,3-5`."""

from collections.abc import Iterator
from contextlib import suppress

from ...gocompat.text import parse_int, quote


def count_indexes(text: str, completions: int) -> int:
    """Raises ValueError unless the indexes rise and are all below `completions`."""
    total, previous = 0, -1
    for fragment in text.split(",") if text else ():
        first, last = _interval(fragment, completions)
        _check_order(previous, first)
        total, previous = total + last - first + 1, last
    return total


def first_overlap(left: str, right: str, completions: int) -> int | None:
    """The first index in both sets. Fragments that cannot be read are passed over."""
    lefts, rights = intervals(left, completions), intervals(right, completions)
    one, other = next(lefts, None), next(rights, None)
    while one and other:
        if one[0] <= other[1] and other[0] <= one[1]:
            return max(one[0], other[0])
        if one[0] <= other[0]:
            one = next(lefts, None)
        else:
            other = next(rights, None)
    return None


def intervals(text: str, completions: int) -> Iterator[tuple[int, int]]:
    for fragment in text.split(","):
        with suppress(ValueError):
            yield _interval(fragment, completions)


def _interval(fragment: str, completions: int) -> tuple[int, int]:
    if fragment.count("-") > 1:
        rule = "an index interval can have at most two parts separated by '-'"
        raise ValueError(f"the fragment {quote(fragment)} violates the requirement that {rule}")
    ends = [_index(end, completions) for end in fragment.split("-")]
    if len(ends) > 1:
        _check_order(*ends)
    return ends[0], ends[-1]


def _index(text: str, completions: int) -> int:
    try:
        index = parse_int(text)
    except ValueError:
        raise ValueError(f"cannot convert string to integer for index: {quote(text)}") from None
    if index >= completions:
        raise ValueError(f"too large index: {quote(text)}")
    return index


def _check_order(previous: int, current: int) -> None:
    if previous >= current:
        raise ValueError(f"non-increasing order, previous: {previous}, current: {current}")
