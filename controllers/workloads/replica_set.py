"""ReplicaSet and ReplicationController: a number of like pods."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import partial
from operator import attrgetter

from ...registry.helpers.pod_conditions import has_finished
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, controller_of, labels_of
from ...registry.meta.selectors import Selector
from ...registry.rest.client import Mould
from ..pods import is_active
from ..runtime.conditions import without_condition
from ..runtime.owners import by_controller, is_leaving
from .owner import is_namespace_ending
from .pod_owner import BURST, PodOwner, pod_from
from .ranking import most_expendable, standing_of
from .roster import ACTIVE, READY

REPLICA_FAILURE = "ReplicaFailure"
_TERMINATING = "terminating"


class ReplicaSets(PodOwner):
    component = "replicaset-controller"
    resource, kind = "replicasets.apps", "ReplicaSet"

    def is_claimable(self, dependent: Object) -> bool:
        return is_active(dependent)

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        if is_active(pod):
            return *super().groups_of(pod), frozenset(labels_of(pod).items())
        return () if has_finished(pod) else (_TERMINATING,)

    async def reconcile(self, owner: Object) -> None:
        await self.claim(owner)
        present = len(self.roster(owner)[ACTIVE])
        missing = 0 if is_leaving(owner) else owner["spec"]["replicas"] - present
        try:
            if missing > 0:
                pods = [Mould(pod_from(owner))] * min(missing, max(BURST, present))
                await self.each(pods, partial(self.create_pod, owner))
            elif missing < 0:
                await self.each(self._surplus(owner, -missing), partial(self.delete_pod, owner), slow_start=False)
        except ApiError as error:
            await self._report(owner, _failure(error, missing))
            raise
        await self._report(owner, None)

    def _surplus(self, owner: Object, count: int) -> list[Object]:
        """A node is crowded by the pods of all the sets of one Deployment. A set of none ignores nodes."""
        crowds: Counter[str] = Counter()
        parent = controller_of(owner)
        for sibling in self.owners.lookup(by_controller, parent["uid"]) if parent else ():
            crowds.update(map(attrgetter("node"), self.roster(sibling).derived(ACTIVE, standing_of)))
        return most_expendable(self.roster(owner).derived(ACTIVE, standing_of), count, crowds, self.clock.now())

    async def _report(self, owner: Object, failure: Object | None) -> None:
        roster, labels = self.roster(owner), frozenset(labels_of(owner["spec"]["template"]).items())
        labelled = (pods for group, pods in roster.groups.items() if isinstance(group, frozenset) and labels <= group)
        conditions = owner["status"].get("conditions", [])
        if not failure:
            conditions = without_condition(conditions, REPLICA_FAILURE)
        elif not condition_of(owner, REPLICA_FAILURE):
            began = {"type": REPLICA_FAILURE, "status": "True", "lastTransitionTime": self.clock.timestamp()}
            conditions = [*conditions, began | failure]
        status = {
            "replicas": len(roster[ACTIVE]),
            "fullyLabeledReplicas": sum(map(len, labelled)),
            "readyReplicas": len(roster[READY]),
            "availableReplicas": len(roster[READY]) - len(self.warming(owner)),
            "observedGeneration": owner["metadata"]["generation"],
            "conditions": conditions,
        }
        if self.kind == "ReplicaSet" and self.features.on("DeploymentReplicaSetTerminatingReplicas"):
            status["terminatingReplicas"] = len(roster[_TERMINATING])
        await self.report(owner, status)


def _failure(error: ApiError, missing: int) -> Object | None:
    if missing < 0:
        return {"reason": "FailedDelete", "message": f"unable to delete pods: {error}"}
    return None if is_namespace_ending(error) else {"reason": "FailedCreate", "message": str(error)}


class ReplicationControllers(ReplicaSets):
    component = "replication-controller"
    resource, kind = "replicationcontrollers", "ReplicationController"

    def selector(self, owner: Object) -> Selector:
        return Selector.of_labels(owner["spec"]["selector"])
