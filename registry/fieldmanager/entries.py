"""The entries of `metadata.managedFields`: who each belongs to, and how they are read and written."""

from typing import NamedTuple

from ..gocompat.text import dump_json, quote
from ..meta.objects import Object
from .fieldset import Tree
from .steps import parse_tree

APPLY = "Apply"
UPDATE = "Update"


class Owner(NamedTuple):
    """An entry's identity. An applier stays the same owner whichever version it speaks."""

    manager: str
    operation: str
    api_version: str = ""
    subresource: str = ""

    @classmethod
    def of(cls, manager: str, operation: str, api_version: str, subresource: str) -> "Owner":
        return cls(manager, operation, "" if operation == APPLY else api_version, subresource)

    def rank(self) -> bytes:
        """The real server orders owners by their identity as JSON."""
        names = ("manager", "operation", "apiVersion", "subresource")
        return dump_json({name: value for name, value in zip(names, self, strict=True) if value})


class VersionedSet(NamedTuple):
    fields: Tree
    api_version: str  # the version whose fields these are
    time: str | None = None

    def holding(self, fields: Tree) -> "VersionedSet":
        return VersionedSet(fields, self.api_version, self.time)


Owners = dict[Owner, VersionedSet]


def read_stored(entries: list[Object] | None) -> Owners:
    """Entries that have passed through the write path, and so need no checks."""
    owners: Owners = {}
    for entry in entries or ():
        api_version = entry["apiVersion"]
        owner = Owner.of(entry.get("manager", ""), entry["operation"], api_version, entry.get("subresource", ""))
        owners[owner] = VersionedSet(entry.get("fieldsV1") or {}, api_version, entry.get("time"))
    return owners


def read_sent(entries: list[Object] | None) -> Owners:
    """Entries from a client or a webhook. Raises ValueError."""
    for index, entry in enumerate(entries or ()):
        _check(index, entry)
    try:
        return {owner: held.holding(parse_tree(held.fields)) for owner, held in read_stored(entries).items()}
    except ValueError as error:
        raise ValueError(f"error decoding set: {error}") from error


def _check(index: int, entry: Object) -> None:
    if entry.get("operation") not in (APPLY, UPDATE):
        raise ValueError("operation must be `Apply` or `Update`")
    if not entry.get("apiVersion"):
        raise ValueError("apiVersion must not be empty")
    if not entry.get("fieldsType"):
        raise ValueError(f"missing fieldsType in managed fields entry {index}")
    if entry["fieldsType"] != "FieldsV1":
        raise ValueError(f"invalid fieldsType {quote(entry['fieldsType'])} in managed fields entry {index}")


def write_entries(owners: Owners) -> list[Object] | None:
    ordered = sorted(owners.items(), key=_position) if len(owners) > 1 else owners.items()
    return [_entry(owner, held) for owner, held in ordered] or None


def _position(item: tuple[Owner, VersionedSet]) -> tuple[str, ...]:
    owner, held = item
    return owner.operation, held.time or "", owner.manager, held.api_version, owner.subresource


def _entry(owner: Owner, held: VersionedSet) -> Object:
    entry: Object = {"manager": owner.manager} if owner.manager else {}
    entry["operation"] = owner.operation
    entry["apiVersion"] = held.api_version
    if held.time:
        entry["time"] = held.time
    entry["fieldsType"] = "FieldsV1"
    entry["fieldsV1"] = held.fields
    if owner.subresource:
        entry["subresource"] = owner.subresource
    return entry


def entries_of(obj: Object) -> list[Object] | None:
    entries: list[Object] | None = (obj.get("metadata") or {}).get("managedFields")
    return entries


def without_entries(obj: Object) -> Object:
    """A shallow copy, or the object itself if it has none."""
    if "managedFields" not in (obj.get("metadata") or ()):
        return obj
    metadata = obj["metadata"].copy()
    del metadata["managedFields"]
    return {**obj, "metadata": metadata}
