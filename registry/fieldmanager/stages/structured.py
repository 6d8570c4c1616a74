"""The innermost stage: merge an apply, and move each changed field to the manager that changed it."""

from ...gocompat.values import equal
from ...meta.errors import bad_request, unclassified
from ...meta.objects import Object, dig
from ..conflicts import Conflicts
from ..entries import Owners, VersionedSet
from ..fieldset import Tree, difference, intersection
from ..prune import prune
from ..typed.check import mismatch
from ..typed.compare import Changes
from ..typed.elements import Unidentifiable
from ..typed.fields import Misfit, fit_to_schema, stated_fields
from ..typed.merge import merge
from ..versions import describe
from ..write import Outcome, Write


def structured_merge(write: Write) -> Outcome:
    """The outcome of an apply that changes nothing has the live object itself."""
    return _apply(write) if write.is_apply else _update(write)


def _update(write: Write) -> Outcome:
    versions = write.versions
    changes = versions.changes(write.live, write.sent, versions.api_version)
    owners = _after_losses(write, _current_owners(write), write.sent, {versions.api_version: changes})
    if changes.written:
        owners[write.owner] = VersionedSet(changes.written, versions.api_version)
    return Outcome(write.sent, owners)


def _apply(write: Write) -> Outcome:
    versions, layout = write.versions, write.versions.layout()
    stated = versions.reset_fields.cut_from(_stated_if_mergeable(write))
    owners = _current_owners(write)
    last = owners.get(write.owner)
    owners[write.owner] = VersionedSet(stated, versions.api_version, last.time if last else None)
    merged = merge(layout, write.live, write.sent)
    if last:
        merged = prune(versions, merged, owners, write.owner, last)
    if equal(merged, write.live):
        return Outcome(write.live, {owner: held for owner, held in owners.items() if held.fields})
    return Outcome(merged, _after_losses(write, owners, merged, {}))


def _stated_if_mergeable(write: Write) -> Tree:
    entries = dig(write.sent, "metadata", "managedFields")
    if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
        raise bad_request("metadata.managedFields must be nil")
    layout = write.versions.layout()
    try:
        stated = stated_fields(layout, write.sent, checked=True)
    except (Misfit, Unidentifiable):
        fault = mismatch(layout, write.sent)
        raise unclassified(f"failed to create typed patch object ({describe(write.sent)}): {fault}") from None
    # A custom resource's schema can change under its objects.
    if not write.versions.codec.typed and (fault := mismatch(layout, write.live, allow_duplicates=True)):
        raise unclassified(f"failed to create typed live object ({describe(write.live)}): {fault}")
    return stated


def _current_owners(write: Write) -> Owners:
    """Without those of versions that are gone, and in line with today's schema."""
    versions = write.versions
    owners = {owner: held for owner, held in write.owners.items() if held.api_version in versions.known}
    if not versions.codec.typed:
        for owner, held in owners.items():
            owners[owner] = held.holding(fit_to_schema(versions.layout(held.api_version), held.fields))
    return owners


def _after_losses(write: Write, owners: Owners, new: Object, by_version: dict[str, Changes]) -> Owners:
    """Everyone else loses what the write changes or removes. Raises Conflicts unless the write may take them."""
    remaining: Owners = {}
    contested = {}
    for owner, held in owners.items():
        fields = held.fields
        if owner != write.owner:
            if held.api_version not in by_version:
                by_version[held.api_version] = write.versions.changes(write.live, new, held.api_version)
            written, removed = by_version[held.api_version]
            if taken := intersection(fields, written):
                contested[owner] = taken
                fields = difference(fields, taken)
            if removed:
                fields = difference(fields, removed)
        if fields:
            remaining[owner] = held if fields is held.fields else held.holding(fields)
    if contested and not write.force:
        raise Conflicts(contested)
    return remaining
