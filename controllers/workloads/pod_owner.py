"""What the controllers that make pods share: a roster of each owner's pods, and making and deleting them."""

import math
from collections.abc import Hashable, Iterable, Mapping

from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of
from ...registry.rest.client import Mould
from ...registry.rest.records import key_for
from ..pods import is_active
from ..runtime.owners import owner_reference
from .owner import Owner, is_namespace_ending
from .roster import ACTIVE, ALL, READY, Roster, Slot

BURST = 500  # pods made in one sync, after which the status is brought up to date
_LONGEST_NAME = 253


class PodOwner(Owner):
    def watch(self) -> None:
        self._rosters: dict[tuple[str, str], Roster] = {}  # by namespace and the owner's uid
        super().watch()
        self.observe("pods", self._enrol)

    def _enrol(self, old: Object | None, new: Object | None) -> None:
        before, after = self._place_of(old), self._place_of(new)
        if before and before != after:
            self._rosters[before[0]].remove(before[1])
            if not self._rosters[before[0]].groups:
                del self._rosters[before[0]]
        if after and new:
            if after[0] not in self._rosters:
                self._rosters[after[0]] = Roster()
            self._rosters[after[0]].put(after[1], new, self.groups_of(new))

    def _place_of(self, pod: Object | None) -> tuple[tuple[str, str], Slot] | None:
        if pod and (owner := controller_of(pod)) and owner["kind"] == self.kind:
            slot = self.slot_of(pod, owner["name"])
            return None if slot is None else ((pod["metadata"]["namespace"], owner["uid"]), slot)
        return None

    def slot_of(self, pod: Object, owner_name: str) -> Slot | None:
        """None for a pod that cannot belong to the owner."""
        return pod["metadata"]["name"]

    def groups_of(self, pod: Object) -> Iterable[Hashable]:
        if not is_active(pod):
            return ()
        return (ACTIVE, READY) if is_ready(pod) else (ACTIVE,)

    def roster(self, owner: Object) -> Roster:
        """Ask again after an await."""
        return self._rosters.get((owner["metadata"]["namespace"], owner["metadata"]["uid"])) or Roster()

    def size(self, key: str) -> int:
        owner = self.owners.objects.get(key)
        return max(owner["spec"].get("replicas", 0), len(self.roster(owner)[ALL])) if owner else 0

    def warming(self, owner: Object) -> Mapping[Slot, Object]:
        """The pods that are Ready, but not yet for `minReadySeconds`. The owner is synced when the first has been."""
        pods, moment = self.roster(owner).warming(owner["spec"].get("minReadySeconds", 0), self.clock.now())
        if moment < math.inf:
            self.enqueue_at(key_for(owner), moment)
        return pods

    async def create_pod(self, owner: Object, pod: Object | Mould) -> None:
        creating = self.client.create_from("pods", pod) if isinstance(pod, Mould) else self.client.create("pods", pod)
        try:
            created = await creating
        except ApiError as error:
            if not is_namespace_ending(error):
                self.events.warning(owner, "FailedCreate", f"Error creating: {error}")
            raise
        self.events.normal(owner, "SuccessfulCreate", f"Created pod: {created['metadata']['name']}")

    async def delete_pod(self, owner: Object, pod: Object) -> None:
        try:
            await self.delete("pods", pod)
        except ApiError as error:
            self.events.warning(owner, "FailedDelete", f"Error deleting: {error}")
            raise
        self.events.normal(owner, "SuccessfulDelete", f"Deleted pod: {pod['metadata']['name']}")


def pod_from(owner: Object, template: Object | None = None) -> Object:
    """Its `metadata` and `spec` may be changed, but what they hold is shared with the template."""
    template, meta = template or owner["spec"]["template"], owner["metadata"]
    inherited = {name: template["metadata"].get(name) for name in ("labels", "annotations", "finalizers")}
    own = {
        "generateName": f"{meta['name']}-"[:_LONGEST_NAME],
        "namespace": meta["namespace"],
        "ownerReferences": [owner_reference(owner)],
    }
    return {"metadata": inherited | own, "spec": dict(template["spec"])}


def add_to(meta: Object, field: str, pairs: dict[str, str]) -> None:
    """More labels or annotations, in a new map."""
    meta[field] = (meta.get(field) or {}) | pairs
