"""Identity and bookkeeping fields stay unowned, or all appliers would share metadata.name."""

from ..fieldset import difference, tree_of
from ..write import Outcome, Proceed, Write

_BOOKKEEPING = (
    "name",
    "namespace",
    "creationTimestamp",
    "selfLink",
    "uid",
    "clusterName",
    "generation",
    "managedFields",
    "resourceVersion",
)
_NEVER_OWNED = tree_of([["apiVersion"], ["kind"], ["metadata"], *(["metadata", name] for name in _BOOKKEEPING)])


def strip_meta(write: Write, proceed: Proceed) -> Outcome:
    outcome = proceed(write)
    claim = outcome.owners.pop(write.owner, None)
    if claim and (fields := difference(claim.fields, _NEVER_OWNED)):
        outcome.owners[write.owner] = claim.holding(fields)
    return outcome
