"""Gives each node the pod that it should have and, once all are in order, takes an update one step further."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import islice

from ....registry.meta.objects import Object, controller_of, labels_of
from ....registry.rest.records import key_for
from ....storage.record import key_of
from ...nodes.placement import taints_of
from ...runtime.owners import is_leaving
from ..hashes import template_hash
from ..history import REVISION_LABEL, REVISIONS, Historian, revision_of
from ..roster import ALL
from .pods import new_pod, node_of
from .survey import ON_NODE, Mark, Survey

_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 1, 900
_COUNTS = {
    "desiredNumberScheduled": Mark.DESIRED,
    "currentNumberScheduled": Mark.SCHEDULED,
    "numberMisscheduled": Mark.MISSCHEDULED,
    "numberReady": Mark.READY,
    "updatedNumberScheduled": Mark.UPDATED,
    "numberAvailable": Mark.AVAILABLE,
}

Step = tuple[list[str], list[Object]]  # the nodes to give a pod, and the pods to delete


class DaemonSets(Historian):
    component = "daemonset-controller"
    resource, kind = "daemonsets.apps", "DaemonSet"
    hash_label = REVISION_LABEL

    def watch(self) -> None:
        self._surveys: dict[str, Survey] = {}
        # By set and node: when a failed pod was last deleted, and for how long after that the next is left alone.
        self._back_offs: dict[str, dict[str, tuple[float, int]]] = {}
        super().watch()
        self.observe("pods", self._pod_changed)
        self._nodes = self.observe("nodes", self._node_changed)

    def forget(self, key: str) -> None:
        super().forget(key)
        self._surveys.pop(key, None)
        self._back_offs.pop(key, None)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in filter(None, (old, new)):
            owner = controller_of(pod)
            if owner and (survey := self._surveys.get(key_of(pod["metadata"]["namespace"], owner["name"]))):
                survey.stale.add(node_of(pod))

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if not old or not new or labels_of(old) != labels_of(new) or taints_of(old) != taints_of(new):
            for survey in self._surveys.values():
                survey.stale.add(key_for(new or old or {}))
            for key in self.owners.objects:
                self.enqueue(key)

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        return (*super().groups_of(pod), (ON_NODE, node_of(pod)))

    def size(self, key: str) -> int:
        return len(self._nodes.objects)

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        return template_hash(owner["spec"]["template"], collisions, self.catalog.table)

    async def reconcile(self, owner: Object) -> None:
        if is_leaving(owner):
            return
        await self.claim(owner)
        revision, collisions = await self.latest_revision(owner)
        digest = await self._tidy_history(owner, revision)
        survey = self._survey(owner, digest)
        nodes, doomed = list(survey.marked[Mark.VACANT]), list(self._unwanted(owner, survey))
        if not nodes and not doomed and owner["spec"]["updateStrategy"]["type"] == "RollingUpdate":
            nodes, doomed = _surge(survey) if survey.surges else _replace(survey)
        try:
            try:
                await self.each(nodes, lambda node: self.create_pod(owner, new_pod(owner, node, digest)))
            finally:
                await self.each(doomed, partial(self.delete_pod, owner), slow_start=False)
        finally:
            await self.report(owner, owner["status"] | self._counts(owner, digest) | {"collisionCount": collisions})

    async def _tidy_history(self, owner: Object, current: Object) -> str:
        """Returns the hash by which pods name the current revision."""
        if not (digest := labels_of(current).get(REVISION_LABEL, "")):
            digest = current["metadata"]["name"]
            await self.patch_metadata(REVISIONS, current, labels={REVISION_LABEL: digest})
        old = [revision for revision in self.revisions(owner) if key_for(revision) != key_for(current)]
        if twins := [revision for revision in old if revision.get("data") == current["data"]]:
            others = (pod for pod in self.roster(owner)[ALL].values() if revision_of(pod) != digest)
            await self.each(others, partial(self.patch_metadata, "pods", labels={REVISION_LABEL: digest}))
            await self.delete_oldest(twins, len(twins))
        else:
            spent = [revision for revision in old if not self.is_in_use(owner, revision_of(revision))]
            await self.delete_oldest(spent, len(old) - owner["spec"]["revisionHistoryLimit"])
        return digest

    def _survey(self, owner: Object, digest: str) -> Survey:
        key, roster = key_for(owner), self.roster(owner)
        survey = self._surveys.get(key)
        if survey is None or survey.digest != digest:
            survey = Survey(owner, digest, [*self._nodes.objects, *map(node_of, roster[ALL].values())])
            if self.is_current(owner):
                self._surveys[key] = survey
        survey.refresh(self._nodes.objects, roster, self.clock.now())
        if survey.count(Mark.WARMING):
            self.enqueue_at(key, survey.due)
        return survey

    def _unwanted(self, owner: Object, survey: Survey) -> Iterator[Object]:
        for node in survey.marked[Mark.UNTIDY]:
            for pod in survey.posts[node].unwanted:
                phase = pod["status"].get("phase") if survey.posts[node].keeps_pod else None
                where = f"daemon pod {key_for(pod)} on node {node}"
                if phase == "Failed":
                    if self._backs_off(key_for(owner), node):
                        continue
                    self.events.warning(owner, "FailedDaemonPod", f"Found failed {where}, will try to kill it")
                elif phase == "Succeeded":
                    self.events.normal(owner, "SucceededDaemonPod", f"Found succeeded {where}, will try to delete it")
                yield pod

    def _backs_off(self, key: str, node: str) -> bool:
        """Else it notes one more failure. This keeps the set from fighting a kubelet that rejects its pods."""
        now, back_offs = self.clock.now(), self._back_offs.setdefault(key, {})
        last, seconds = back_offs.get(node, (0, 0))
        if now < last + seconds:
            self.enqueue_at(key, last + seconds)
            return True
        is_forgiven = now - last > 2 * _LONGEST_BACK_OFF
        back_offs[node] = now, _FIRST_BACK_OFF if is_forgiven else min(2 * seconds, _LONGEST_BACK_OFF)
        return False

    def _counts(self, owner: Object, digest: str) -> Object:
        survey = self._survey(owner, digest)
        return {field: survey.count(mark) for field, mark in _COUNTS.items()} | {
            "observedGeneration": owner["metadata"]["generation"],
            "numberUnavailable": survey.count(Mark.DESIRED) - survey.count(Mark.AVAILABLE),
        }


def _replace(survey: Survey) -> Step:
    desired = survey.count(Mark.DESIRED)
    room = (survey.limit("maxUnavailable", desired) or min(desired, 1)) - survey.count(Mark.UPDATING)
    nodes = [*survey.marked[Mark.BROKEN], *islice(survey.marked[Mark.OUTDATED], max(room, 0))]
    return [], _pods_on(survey, nodes)


def _surge(survey: Survey) -> Step:
    """An old pod on a node that gets no new one goes once enough others are available."""
    desired, broken, outdated = (survey.marked[mark] for mark in (Mark.DESIRED, Mark.BROKEN, Mark.OUTDATED))
    room = max(survey.limit("maxSurge", len(desired)) - survey.count(Mark.UPDATING), 0)
    spare = max(survey.count(Mark.SERVING) - len(desired), 0)
    nodes = [*filter(desired.__contains__, broken), *islice(filter(desired.__contains__, outdated), room)]
    abandoned = [*(broken.keys() - desired.keys()), *sorted(outdated.keys() - desired.keys())[:spare]]
    return nodes, _pods_on(survey, abandoned)


def _pods_on(survey: Survey, nodes: Iterable[str]) -> list[Object]:
    return [pod for node in nodes for pod in survey.posts[node].pods if not is_leaving(pod)]
