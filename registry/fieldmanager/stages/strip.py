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
    held = outcome.owners.pop(write.owner, None)
    if held and (fields := difference(held.fields, _NEVER_OWNED)):
        outcome.owners[write.owner] = held.holding(fields)
    return outcome
