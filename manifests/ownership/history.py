"""The revisions of an object, each as a diff against the one before and with the manager that wrote it."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, unified_diff
from itertools import islice

from rich.text import Text

from ...registry.fieldmanager.entries import Owner, Owners, VersionedSet
from ...registry.fieldmanager.fieldset import difference
from ...registry.meta.objects import Object
from .lines import Line, owned_lines, owners_of
from .text import label, literal

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def history_lines(revisions: Iterable[tuple[int, Object | None]]) -> Iterator[Text]:
    """Oldest first; None stands for a deletion. Raises ManifestError."""
    old_lines: list[Line] = []
    old_owners: Owners = {}
    for index, (revision, obj) in enumerate(revisions):
        if index:
            yield Text()
        if obj is None:
            yield literal(f"revision {revision}: deleted", "bold")
            old_lines, old_owners = [], {}
            continue
        owners = owners_of(obj)
        lines = owned_lines(_without_version(obj), owners)
        writers = _restamped(old_owners, owners) or _owners_of_new_lines(old_lines, lines)
        credits = ", ".join(_credit(writer, owners[writer]) for writer in writers)
        yield literal(f"revision {revision}: {credits or 'no manager recorded'}", "bold")
        yield from _diff(old_lines, lines)
        old_lines, old_owners = lines, owners


def _without_version(obj: Object) -> Object:
    return {**obj, "metadata": {key: value for key, value in obj["metadata"].items() if key != "resourceVersion"}}


def _restamped(before: Owners, after: Owners) -> list[Owner]:
    """A write leaves its manager with a later time or with more fields."""
    return [owner for owner, owned_set in after.items() if owner not in before or _advanced(before[owner], owned_set)]


def _advanced(before: VersionedSet, after: VersionedSet) -> bool:
    return (after.time or "") > (before.time or "") or bool(difference(after.fields, before.fields))


def _owners_of_new_lines(before: list[Line], after: list[Line]) -> list[Owner]:
    """Times are whole seconds, so a manager that rewrites its own field at once leaves its entry as it was."""
    edits = SequenceMatcher(None, _texts(before), _texts(after)).get_opcodes()
    new = (line for tag, _, _, start, end in edits if tag != "equal" for line in after[start:end])
    return list(dict.fromkeys(owner for line in new for owner in line.owners))


def _credit(writer: Owner, owned_set: VersionedSet) -> str:
    return f"{writer.operation} by {label(writer)}" + (f" at {owned_set.time}" if owned_set.time else "")


def _diff(before: list[Line], after: list[Line]) -> Iterator[Text]:
    lines = list(islice(unified_diff(_texts(before), _texts(after), lineterm=""), 2, None))
    for line in lines or [" (only managedFields changed)"]:
        yield literal(line, _STYLES.get(line[0], ""))


def _texts(lines: list[Line]) -> list[str]:
    return [line.text for line in lines]
