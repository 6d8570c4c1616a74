"""The annotation by which old clients ask for an earlier revision."""

from typing import NamedTuple

from ....registry.meta.objects import Object, annotations_of
from .rollout import NOT_INHERITED, ROLLBACK_TO, Rollout, inherited, revision_of
from .templates import are_alike, unhashed

_NOT_FOUND = "DeploymentRollbackRevisionNotFound"
DONE = "DeploymentRollback"


class Rollback(NamedTuple):
    deployment: Object  # as it is to be written
    reason: str
    message: str


def roll_back(rollout: Rollout, revision: int) -> Rollback:
    """Revision 0 stands for the one before the latest."""
    deployment, name = rollout.deployment, rollout.deployment["metadata"]["name"]
    annotations = {key: value for key, value in annotations_of(deployment).items() if key != ROLLBACK_TO}
    unchanged = deployment | {"metadata": deployment["metadata"] | {"annotations": annotations}}
    revision = revision or sorted([0, 0, *map(revision_of, rollout.sets)])[-2]
    target = next((found for found in rollout.sets if revision_of(found) == revision), None)
    if not revision:
        return Rollback(unchanged, _NOT_FOUND, "Unable to find last revision.")
    if target is None:
        return Rollback(unchanged, _NOT_FOUND, "Unable to find the revision to rollback to.")
    template = unhashed(target["spec"]["template"])
    if are_alike(template, rollout.spec["template"], rollout.table):
        why = f'The rollback revision contains the same template as current deployment "{name}"'
        return Rollback(unchanged, "DeploymentRollbackTemplateUnchanged", why)
    own = {key: value for key, value in annotations.items() if key in NOT_INHERITED}
    meta = deployment["metadata"] | {"annotations": own | inherited(target)}
    earlier = deployment | {"metadata": meta, "spec": rollout.spec | {"template": template}}
    return Rollback(earlier, DONE, f'Rolled back deployment "{name}" to revision {revision}')
