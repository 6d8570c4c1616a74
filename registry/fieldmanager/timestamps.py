"""Checks on the entries after admission has had its turn."""

from ..gocompat.values import equal
from ..meta.objects import Object
from .entries import entries_of, read_sent, without_entries


def keep_times_if_unchanged(new: Object, old: Object) -> None:
    """Give `new` the old entries if only their times differ, so that the write commits nothing."""
    entries, before = entries_of(new), entries_of(old)
    if not entries or not before or len(entries) != len(before):
        return
    if equal(without_entries(new), without_entries(old)) and _timeless(entries) == _timeless(before):
        new["metadata"]["managedFields"] = [entry.copy() for entry in before]


def _timeless(entries: list[Object]) -> list[Object]:
    return [entry | {"time": None} for entry in entries]


def readable(entries: list[Object] | None) -> str | None:
    """Why the entries cannot be decoded, or None if they can."""
    try:
        read_sent(entries)
    except ValueError as error:
        return str(error)
    return None
