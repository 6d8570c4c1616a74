"""Objects whose managedFields were cleared stay untracked until someone applies to them."""

from ...meta.errors import unclassified
from ...meta.objects import dig
from ..entries import UPDATE
from ..typed.check import mismatch
from ..versions import describe
from ..write import Outcome, Proceed, Write


def skip_untracked(write: Write, proceed: Proceed) -> Outcome:
    if write.owners or write.live is write.versions.codec.blank:
        return proceed(write)
    if write.is_apply:
        return proceed(write._replace(owners=_first_owner(write, proceed).owners))
    return Outcome(write.sent, {}) if dig(write.live, "metadata", "uid") else proceed(write)


def _first_owner(write: Write, proceed: Proceed) -> Outcome:
    """What is there already goes to a stand-in, so that the applier meets conflicts as with any other owner."""
    versions = write.versions
    if fault := mismatch(versions.layout(), write.live, allow_duplicates=True):
        raise unclassified(
            "failed to create manager for existing fields: "
            f"failed to convert new object ({describe(write.live)}) to smd typed: {fault}"
        )
    owner = write.owner._replace(manager="before-first-apply", operation=UPDATE, api_version=versions.api_version)
    return proceed(Write(versions, versions.codec.blank, write.live, owner, {}, write.now))
