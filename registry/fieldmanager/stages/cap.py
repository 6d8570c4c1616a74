"""An object keeps ten update entries; the oldest ones are folded together."""

from ..entries import UPDATE, Owner, Owners, VersionedSet
from ..fieldset import union
from ..write import Outcome, Proceed, Write

_MAX_UPDATERS = 10


def cap_updaters(write: Write, proceed: Proceed) -> Outcome:
    outcome = proceed(write)
    if len(outcome.owners) > _MAX_UPDATERS and not write.is_apply:
        _fold_oldest(outcome.owners)
    return outcome


def _fold_oldest(owners: Owners) -> None:
    """Sets of different versions cannot be joined, so each version's oldest entry waits for a second one."""
    updaters = [owner for owner in owners if owner.operation == UPDATE]
    updaters.sort(key=lambda owner: (owners[owner].time or "", owner.rank()))
    excess = len(updaters) - _MAX_UPDATERS
    oldest: dict[str, Owner] = {}
    for owner in updaters:
        if excess <= 0:
            return
        first = oldest.setdefault(owner.api_version, owner)
        if first == owner:
            continue
        ancient = Owner("ancient-changes", UPDATE, owner.api_version)
        held = owners[owner]
        folded = owners.get(ancient) or owners.pop(first, held)
        owners[ancient] = VersionedSet(union(folded.fields, held.fields), held.api_version, held.time)
        del owners[owner]
        excess -= 1
