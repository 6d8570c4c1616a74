"""Makes missing pods in rising order, then removes surplus ones and replaces outdated ones in falling order."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

from ....registry.gocompat.text import dump_json
from ....registry.helpers.pod_conditions import has_finished, is_ready
from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object, labels_of
from ....registry.rest.records import key_for
from ...runtime.owners import is_leaving
from ..hashes import revision_hash
from ..history import REVISIONS, Historian, revision_of
from ..owner import BURST
from . import members
from .members import ordinal_of, ordinals

_CLAIMS = "persistentvolumeclaims"


class StatefulSets(Historian):
    component = "statefulset-controller"
    resource, kind = "statefulsets.apps", "StatefulSet"
    hash_label = "controller.kubernetes.io/hash"

    def watch(self) -> None:
        super().watch()
        self._claims = self.observe(_CLAIMS, self._claim_changed)

    def _claim_changed(self, old: Object | None, new: Object | None) -> None:
        if old and not new:
            for owner in self.owners.in_namespace(old["metadata"]["namespace"]):
                if f"-{owner['metadata']['name']}-" in old["metadata"]["name"]:
                    self.enqueue(key_for(owner))

    def digest(self, owner: Object, data: Object, collisions: int | None) -> str:
        return revision_hash(dump_json(data, sort_keys=True), collisions or 0)

    async def reconcile(self, owner: Object) -> None:
        claimed = await self.claim(owner, fits=lambda pod: ordinal_of(owner, pod) is not None)
        if is_leaving(owner):
            return
        update, collisions = await self.latest_revision(owner)
        earlier = self.informer(REVISIONS).get(
            owner["metadata"]["namespace"], owner["status"].get("currentRevision", "")
        )
        current = earlier or update
        try:
            await self._step(owner, {ordinal_of(owner, pod) or 0: pod for pod in claimed}, current, update)
        finally:
            status = self._status(owner, current["metadata"]["name"], update["metadata"]["name"])
            await self.report(owner, status | {"collisionCount": collisions or 0})
        await self.trim_history(
            owner, {status["currentRevision"], status["updateRevision"], *map(revision_of, claimed)}
        )

    async def _step(self, owner: Object, pods: dict[int, Object], current: Object, update: Object) -> None:
        wanted, strategy = ordinals(owner), owner["spec"]["updateStrategy"]
        healthy = {ordinal_of(owner, pod) for pod in self.available(owner, pods.values()) if not is_leaving(pod)}
        surplus = sorted((ordinal for ordinal in pods if ordinal not in wanted), reverse=True)
        ailing = (ordinal for ordinal in wanted if ordinal not in healthy)
        partition = wanted.start + strategy.get("rollingUpdate", {}).get("partition", 0)

        async def mend(ordinal: int) -> None:
            if ordinal not in pods:
                await self._create(owner, ordinal, current if ordinal < partition else update)
            elif has_finished(pods[ordinal]):
                await self._remove(owner, pods[ordinal])
            elif pods[ordinal]["status"].get("phase") == "Pending":
                await self._create_claims(owner, ordinal)

        for ordinal, pod in pods.items():
            await self._keep_up(owner, ordinal, pod)
        if owner["spec"]["podManagementPolicy"] == "Parallel":
            await self.each(islice(ailing, len(pods) + BURST), mend)
            await self.each([pods[ordinal] for ordinal in surplus], partial(self._remove, owner))
        elif (first := next(ailing, None)) is not None:
            return await mend(first)
        elif surplus:
            if surplus[0] in healthy or healthy.issuperset(surplus[1:]):
                await self._remove(owner, pods[surplus[0]])
            return None
        for ordinal in reversed(range(partition, wanted.stop)) if strategy["type"] == "RollingUpdate" else ():
            if ordinal in pods and revision_of(pods[ordinal]) != update["metadata"]["name"]:
                return await self._remove(owner, pods[ordinal])
            if ordinal not in healthy:
                break
        return None

    async def _create(self, owner: Object, ordinal: int, revision: Object) -> None:
        name = members.pod_name(owner, ordinal)
        if not any(members.is_doomed(claim, name) for claim in self._claims_of(owner, ordinal)):
            with self._telling(owner, "create", name):
                await self._create_claims(owner, ordinal)
                await self.client.create("pods", members.new_pod(owner, ordinal, revision))

    async def _create_claims(self, owner: Object, ordinal: int) -> None:
        for claim in members.new_claims(owner, ordinal).values():
            if key_for(claim) not in self._claims.objects:
                await self.client.create(_CLAIMS, claim)
                what = f"Claim {claim['metadata']['name']} Pod {members.pod_name(owner, ordinal)}"
                self.events.normal(
                    owner, "SuccessfulCreate", f"create {what} in StatefulSet {owner['metadata']['name']} success"
                )

    def _claims_of(self, owner: Object, ordinal: int) -> list[Object]:
        wanted = members.new_claims(owner, ordinal).values()
        return [found for claim in wanted if (found := self._claims.objects.get(key_for(claim)))]

    async def _keep_up(self, owner: Object, ordinal: int, pod: Object) -> None:
        """The pod's identity, and who owns its claims."""
        labels = members.identity_labels(owner, ordinal)
        if not labels.items() <= labels_of(pod).items():
            await self.patch_metadata("pods", pod, labels=labels)
        for claim in self._claims_of(owner, ordinal):
            references = members.claim_owners(owner, pod, claim)
            if references != claim["metadata"].get("ownerReferences", []) and not is_leaving(pod):
                await self.client.update(
                    _CLAIMS, claim | {"metadata": claim["metadata"] | {"ownerReferences": references}}
                )

    async def _remove(self, owner: Object, pod: Object) -> None:
        if not is_leaving(pod):
            with self._telling(owner, "delete", pod["metadata"]["name"]):
                await self.delete("pods", pod)

    @contextmanager
    def _telling(self, owner: Object, verb: str, pod: str) -> Iterator[None]:
        what = f"{verb} Pod {pod} in StatefulSet {owner['metadata']['name']}"
        try:
            yield
        except ApiError as error:
            self.events.warning(owner, f"Failed{verb.title()}", f"{what} failed error: {error}")
            raise
        self.events.normal(owner, f"Successful{verb.title()}", f"{what} successful")

    def _status(self, owner: Object, current: str, update: str) -> Object:
        pods = self.owned(owner)
        revisions = [revision_of(pod) for pod in pods if not is_leaving(pod)]
        ready = list(filter(is_ready, pods))
        rolls = owner["spec"]["updateStrategy"]["type"] == "RollingUpdate"
        if rolls and revisions.count(update) == len(ready) == len(pods) == owner["spec"]["replicas"]:
            current = update
        return {
            "observedGeneration": owner["metadata"]["generation"],
            "replicas": len(pods),
            "readyReplicas": len(ready),
            "availableReplicas": len(self.available(owner, ready)),
            "currentReplicas": revisions.count(current),
            "updatedReplicas": revisions.count(update),
            "currentRevision": current,
            "updateRevision": update,
        }
