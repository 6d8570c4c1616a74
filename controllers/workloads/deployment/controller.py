"""Takes a rollout one step further in each sync. The ReplicaSet that the step changes brings about the next sync."""

from ....registry.helpers.pod_conditions import has_finished
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object, annotations_of, labels_of
from ....registry.rest.records import key_for
from ...runtime.owners import is_leaving, owner_reference
from ..hashes import template_hash
from ..owner import Owner, is_namespace_ending
from .rollback import DONE, roll_back
from .rollout import (
    REVISION,
    REVISION_HISTORY,
    ROLLBACK_TO,
    Rollout,
    Sizes,
    counted,
    inherited,
    noted,
    revision_of,
    size_of,
)
from .status import Status
from .templates import HASH_LABEL

_SETS = "replicasets.apps"
_MAX_HISTORY_LENGTH = 2000


class Deployments(Owner):
    component = "deployment-controller"
    resource, kind = "deployments.apps", "Deployment"
    dependents = (_SETS,)

    def watch(self) -> None:
        self._draining: set[str] = set()  # those that wait for their old pods to end
        super().watch()
        self.observe("pods", self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        while self._draining and (new is None or has_finished(new)):
            self.enqueue(self._draining.pop())

    async def reconcile(self, deployment: Object) -> None:
        await self.claim(deployment, _SETS)
        rollout = Rollout(deployment, self.owned(deployment, _SETS), self.catalog.table)
        status = Status(deployment, self.clock.now(), self.features)
        paused = deployment["spec"].get("paused")
        if (revision := noted(deployment, ROLLBACK_TO)) is not None and not (is_leaving(deployment) or paused):
            await self._roll_back(rollout, status, revision)
            return
        proceeds = not (is_leaving(deployment) or paused or rollout.was_scaled)
        try:
            if not is_leaving(deployment):
                status.note_pause()
                rollout = await self._refresh_new(rollout, status)
                await (self._proceed(rollout, status) if proceeds else self._resize(rollout, rollout.rescale()))
        finally:
            rollout = Rollout(deployment, self.owned(deployment, _SETS), self.catalog.table)
            await self._report(rollout, status, judged=proceeds)
        if (status.is_complete and proceeds) or (paused and revision is None):
            await self._trim_history(rollout)

    async def _roll_back(self, rollout: Rollout, status: Status, revision: int) -> None:
        """The present template is a revision too, and so gets its ReplicaSet first."""
        deployment = rollout.deployment
        if rollout.new is None:
            try:
                await self._create_new(rollout, status)
            finally:
                await self._report(rollout, status, judged=False)
            return
        rollback = roll_back(await self._refresh_new(rollout, status), revision)
        await self.client.update(self.resource, rollback.deployment)
        tell = self.events.normal if rollback.reason == DONE else self.events.warning
        tell(deployment, rollback.reason, rollback.message)

    async def _proceed(self, rollout: Rollout, status: Status) -> None:
        if not rollout.rolls and any(map(size_of, rollout.old)):
            await self._resize(rollout, ((old, 0) for old in rollout.old if size_of(old)))
        elif not rollout.rolls and self._has_old_pods(rollout):
            self._draining.add(key_for(rollout.deployment))
        elif rollout.new is None:
            await self._create_new(rollout, status)
        elif rollout.new_size() != size_of(rollout.new):
            await self._resize(rollout, iter([(rollout.new, rollout.new_size())]))
        else:
            await self._resize(rollout, rollout.shrink_old())

    def _has_old_pods(self, rollout: Rollout) -> bool:
        pods = (pod for old in rollout.old for pod in self.owned(old))
        return counted(rollout.old, "replicas") > 0 or not all(map(has_finished, pods))

    async def _resize(self, rollout: Rollout, sizes: Sizes) -> None:
        for replica_set, size in list(sizes):
            before, name = size_of(replica_set), replica_set["metadata"]["name"]
            await self._change(replica_set, rollout.size_notes, replicas=size)
            if size != before:
                message = f"Scaled {'up' if size > before else 'down'} replica set {name} from {before} to {size}"
                self.events.normal(rollout.deployment, "ScalingReplicaSet", message)

    async def _change(self, replica_set: Object, annotations: dict[str, str], **spec: int) -> bool:
        """As a patch, which does not conflict with the set's own reports."""
        meta = replica_set["metadata"]
        if annotations.items() <= annotations_of(replica_set).items() and all(
            replica_set["spec"].get(name, 0) == value for name, value in spec.items()
        ):
            return False
        patch = {"metadata": {"uid": meta["uid"], "annotations": annotations}, "spec": spec}
        await self.client.patch(_SETS, meta["namespace"], meta["name"], patch)
        return True

    async def _refresh_new(self, rollout: Rollout, status: Status) -> Rollout:
        """The set that has the Deployment's template is the latest revision, even if it was an earlier one before."""
        if (new := rollout.new) is None:
            return rollout
        annotations = inherited(rollout.deployment)
        if revision_of(new) < rollout.next_revision:
            annotations[REVISION] = str(rollout.next_revision)
            if earlier := [
                annotations_of(new)[key] for key in (REVISION_HISTORY, REVISION) if key in annotations_of(new)
            ]:
                history = ",".join(earlier)
                too_long = len(history) > _MAX_HISTORY_LENGTH
                annotations[REVISION_HISTORY] = (
                    history[-_MAX_HISTORY_LENGTH:].partition(",")[2] if too_long else history
                )
        if not status.progress:
            status.note_progress("True", "FoundNewReplicaSet", f'Found new replica set "{new["metadata"]["name"]}"')
        if await self._change(new, annotations, minReadySeconds=rollout.spec.get("minReadySeconds", 0)):
            return Rollout(rollout.deployment, self.owned(rollout.deployment, _SETS), rollout.table)
        return rollout

    async def _create_new(self, rollout: Rollout, status: Status) -> None:
        deployment, replica_set = rollout.deployment, _new_replica_set(rollout)
        name = replica_set["metadata"]["name"]
        try:
            await self.client.create(_SETS, replica_set)
        except ApiError as error:
            if error.reason == "AlreadyExists":
                status.fields["collisionCount"] = status.fields.get("collisionCount", 0) + 1
                return
            if is_namespace_ending(error):
                raise
            message = f'Failed to create new replica set "{name}": {error}'
            status.note_progress("False", "ReplicaSetCreateError", message)
            self.events.warning(deployment, "ReplicaSetCreateError", message)
            raise
        status.note_progress("True", "NewReplicaSetCreated", f'Created new replica set "{name}"', renew=True)
        if size := size_of(replica_set):
            self.events.normal(deployment, "ScalingReplicaSet", f"Scaled up replica set {name} from 0 to {size}")

    async def _report(self, rollout: Rollout, status: Status, *, judged: bool) -> None:
        status.count(rollout)
        if judged:
            status.judge(rollout)
            if status.due is not None:
                self.enqueue_at(key_for(rollout.deployment), status.due)
        if (latest := self.latest(rollout.deployment)) is None:
            return
        revision = rollout.new and annotations_of(rollout.new).get(REVISION)
        if revision and revision != annotations_of(latest).get(REVISION):
            meta = latest["metadata"] | {"annotations": annotations_of(latest) | {REVISION: revision}}
            await self.client.update(self.resource, latest | {"metadata": meta, "status": status.fields}, "status")
        else:
            await self.write_status(self.resource, latest, status.fields)

    async def _trim_history(self, rollout: Rollout) -> None:
        kept = sorted((old for old in rollout.old if not is_leaving(old)), key=revision_of)
        for old in kept[: max(len(kept) - rollout.spec["revisionHistoryLimit"], 0)]:
            observed = old["status"].get("observedGeneration", 0) >= old["metadata"]["generation"]
            if observed and not size_of(old) and not counted([old], "replicas"):
                await self.delete(_SETS, old)


def _new_replica_set(rollout: Rollout) -> Object:
    deployment, spec = rollout.deployment, rollout.spec
    template, selector, meta = spec["template"], spec["selector"], deployment["metadata"]
    digest = template_hash(template, deployment["status"].get("collisionCount"), rollout.table)
    labels = labels_of(template) | {HASH_LABEL: digest}
    return {
        "metadata": {
            "name": f"{meta['name'][: 252 - len(digest)]}-{digest}",
            "namespace": meta["namespace"],
            "labels": labels,
            "annotations": inherited(deployment) | rollout.size_notes | {REVISION: str(rollout.next_revision)},
            "ownerReferences": [owner_reference(deployment)],
        },
        "spec": {
            "replicas": rollout.new_size(),
            "minReadySeconds": spec.get("minReadySeconds", 0),
            "selector": selector | {"matchLabels": selector.get("matchLabels", {}) | {HASH_LABEL: digest}},
            "template": template | {"metadata": template["metadata"] | {"labels": labels}},
        },
    }
