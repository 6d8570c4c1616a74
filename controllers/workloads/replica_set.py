"""ReplicaSet and ReplicationController: a number of like pods."""

from functools import partial

from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, labels_of
from ...registry.meta.selectors import Selector
from ..pods import is_active
from ..runtime.conditions import without_condition
from ..runtime.owners import is_leaving
from .owner import BURST, Owner, least_valuable_first, pod_from

REPLICA_FAILURE = "ReplicaFailure"


class ReplicaSets(Owner):
    component = "replicaset-controller"
    resource, kind = "replicasets.apps", "ReplicaSet"

    async def reconcile(self, owner: Object) -> None:
        pods = list(filter(is_active, await self.claim(owner)))
        missing = 0 if is_leaving(owner) else owner["spec"]["replicas"] - len(pods)
        burst = max(BURST, len(pods))
        try:
            if missing > 0:
                await self.each([pod_from(owner)] * min(missing, burst), partial(self.create_pod, owner))
            elif missing < 0:
                surplus = least_valuable_first(pods)[:-missing]
                await self.each(surplus, partial(self.delete_pod, owner), slow_start=False)
        except ApiError as error:
            await self._report(
                owner, {"reason": "FailedCreate" if missing > 0 else "FailedDelete", "message": str(error)}
            )
            raise
        await self._report(owner, None)

    async def _report(self, owner: Object, failure: Object | None) -> None:
        pods = list(filter(is_active, self.owned(owner)))
        labels = labels_of(owner["spec"]["template"]).items()
        conditions = owner["status"].get("conditions", [])
        if not failure:
            conditions = without_condition(conditions, REPLICA_FAILURE)
        elif not condition_of(owner, REPLICA_FAILURE):
            began = {"type": REPLICA_FAILURE, "status": "True", "lastTransitionTime": self.clock.timestamp()}
            conditions = [*conditions, began | failure]
        status = {
            "replicas": len(pods),
            "fullyLabeledReplicas": sum(labels <= labels_of(pod).items() for pod in pods),
            "readyReplicas": sum(map(is_ready, pods)),
            "availableReplicas": len(self.available(owner, pods)),
            "observedGeneration": owner["metadata"]["generation"],
            "conditions": conditions,
        }
        await self.report(owner, status)


class ReplicationControllers(ReplicaSets):
    component = "replication-controller"
    resource, kind = "replicationcontrollers", "ReplicationController"

    def selector(self, owner: Object) -> Selector:
        return Selector.of_labels(owner["spec"]["selector"])
