"""An entry's time is when its manager last changed the object."""

from ..entries import UPDATE, Owner, VersionedSet
from ..fieldset import union
from ..write import Outcome, Proceed, Write

_THIS_UPDATE = Owner("", UPDATE)  # no real updater lacks a version


def stamp_time(write: Write, proceed: Proceed) -> Outcome:
    if write.is_apply:
        outcome = proceed(write)
        held = outcome.owners.get(write.owner)
        if held and outcome.obj is not write.live:
            outcome.owners[write.owner] = VersionedSet(held.fields, held.api_version, write.now)
        return outcome
    # Running as a stranger shows whether the update took any field, even one that its manager had before.
    outcome = proceed(Write(write.versions, write.live, write.sent, _THIS_UPDATE, write.owners, write.now))
    if taken := outcome.owners.pop(_THIS_UPDATE, None):
        kept = outcome.owners.get(write.owner)
        fields = union(kept.fields, taken.fields) if kept else taken.fields
        outcome.owners[write.owner] = VersionedSet(fields, taken.api_version, write.now)
    return outcome
