"""Keeps a StatefulSet's revisions and status, and takes its pods one step further in each sync."""

from collections.abc import Hashable, Iterable

from ....registry.gocompat.text import dump_json
from ....registry.helpers.pod_conditions import is_ready
from ....registry.meta.objects import Object, controller_of
from ....registry.rest.records import key_for
from ....storage.record import key_of
from ...runtime.owners import is_leaving
from ..hashes import revision_hash
from ..history import Historian, revision_of
from ..roster import ALL, READY
from .claims import claim_prefixes, references_of
from .members import ordinal_in
from .pod_control import CLAIMS
from .step import AILING, STAYING, Step


def _by_claim_prefix(owner: Object) -> Iterable[Hashable]:
    return ((owner["metadata"]["namespace"], prefix) for prefix in claim_prefixes(owner))


class StatefulSets(Historian):
    component = "statefulset-controller"
    resource, kind = "statefulsets.apps", "StatefulSet"
    hash_label = "controller.kubernetes.io/hash"

    def watch(self) -> None:
        self._unchecked: dict[str, set[int]] = {}  # by set, the ordinals whose pods or claims have changed
        super().watch()
        self.observe("pods", self._pod_changed)
        self.observe(CLAIMS, self._claim_changed)

    def forget(self, key: str) -> None:
        super().forget(key)
        self._unchecked.pop(key, None)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new and (owner := controller_of(new)) and owner["kind"] == self.kind:
            self._recheck(key_of(new["metadata"]["namespace"], owner["name"]), self.slot_of(new, owner["name"]))

    def _claim_changed(self, old: Object | None, new: Object | None) -> None:
        if not old or not new or references_of(old) != references_of(new):
            meta = (new or old or {})["metadata"]
            prefix = meta["name"].rpartition("-")[0]
            for key in map(key_for, self.owners.lookup(_by_claim_prefix, (meta["namespace"], prefix))):
                self._recheck(key, ordinal_in(meta["name"], prefix))
                self.enqueue(key)

    def _recheck(self, key: str, ordinal: int | None) -> None:
        if key in self._unchecked and ordinal is not None:
            self._unchecked[key].add(ordinal)

    def slot_of(self, pod: Object, owner_name: str) -> int | None:
        return ordinal_in(pod["metadata"]["name"], owner_name)

    def wants(self, owner: Object, dependent: Object) -> bool:
        is_member = dependent["kind"] != "Pod" or self.slot_of(dependent, owner["metadata"]["name"]) is not None
        return is_member and super().wants(owner, dependent)

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        yield from super().groups_of(pod)
        if is_serving := is_ready(pod) and pod["status"].get("phase") == "Running":
            yield READY
        if is_leaving(pod) or not is_serving:
            yield AILING
        if not is_leaving(pod):
            yield STAYING, revision_of(pod)

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        return revision_hash(dump_json(data, sort_keys=True), collisions or 0)

    async def reconcile(self, owner: Object) -> None:
        await self.claim(owner)
        if is_leaving(owner):  # it makes no revision, which the garbage collector would only have to delete
            names = (owner["status"].get(field, "") for field in ("currentRevision", "updateRevision"))
            await self.report(owner, owner["status"] | self._status(owner, *names))
            return
        update, collisions = await self.latest_revision(owner)
        revisions = {revision["metadata"]["name"]: revision for revision in self.revisions(owner)}
        current = revisions.get(owner["status"].get("currentRevision"), update)
        try:
            await Step(self, owner, current, update, self._unchecked_of(owner)).take()
        finally:
            status = self._status(owner, current["metadata"]["name"], update["metadata"]["name"])
            await self._report_changes(owner, status | {"collisionCount": collisions or 0})
        live = status["currentRevision"], status["updateRevision"]
        spent = [found for name, found in revisions.items() if name not in live and not self.is_in_use(owner, name)]
        if (limit := owner["spec"]["revisionHistoryLimit"]) >= 0:
            await self.delete_oldest(spent, len(spent) - limit)

    def _unchecked_of(self, owner: Object) -> set[int]:
        if not self.is_current(owner):
            return set(self.roster(owner)[ALL])
        if key_for(owner) not in self._unchecked:
            self._unchecked[key_for(owner)] = set(self.roster(owner)[ALL])
        return self._unchecked[key_for(owner)]

    async def _report_changes(self, owner: Object, status: Object) -> None:
        """Conditions that others have written last until a count changes."""
        if any(value != owner["status"].get(field, 0) for field, value in status.items()):
            await self.report(owner, status)

    def _status(self, owner: Object, current: str, update: str) -> Object:
        roster = self.roster(owner)
        pods, ready, updated = (len(roster[group]) for group in (ALL, READY, (STAYING, update)))
        if (
            owner["spec"]["updateStrategy"]["type"] == "RollingUpdate"
            and updated == ready == pods == owner["spec"]["replicas"]
        ):
            current = update
        return {
            "observedGeneration": owner["metadata"]["generation"],
            "replicas": pods,
            "readyReplicas": ready,
            "availableReplicas": ready - len(self.warming(owner)),
            "currentReplicas": len(roster[STAYING, current]),
            "updatedReplicas": updated,
            "currentRevision": current,
            "updateRevision": update,
        }
