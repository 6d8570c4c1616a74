"""What workload controllers share: finding their dependents, adopting and releasing them, and making pods."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, controller_of, dig, labels_of
from ...registry.meta.selectors import Selector
from ...registry.patch.request import STRATEGIC_PATCH
from ...registry.rest.informer import Informer
from ...registry.rest.records import key_for
from ..pods import available_from, container_statuses
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import by_controller, is_leaving, orphans_in, owner_reference

BURST = 500  # pods made or removed in one sync, after which the spec is read again
_PHASE_RANKS = {"Unknown": 1, "Running": 2}


class Owner(Controller[str]):
    resource: str
    kind: str
    dependents: tuple[str, ...] = ("pods",)

    def watch(self) -> None:
        self.owners = self.follow(self.resource)
        for resource in self.dependents:
            self.follow_owned(resource, self.kind).observers.append(self._offer_orphan)

    def _offer_orphan(self, old: Object | None, new: Object | None) -> None:
        if new and not controller_of(new) and (not old or controller_of(old) or labels_of(old) != labels_of(new)):
            for owner in self.owners.in_namespace(new["metadata"]["namespace"]):
                if self.selector(owner).matches(labels_of(new)):
                    self.enqueue(key_for(owner))

    def selector(self, owner: Object) -> Selector:
        return Selector.of(owner["spec"]["selector"])

    def size(self, key: str) -> int:
        owner = self.owners.objects.get(key)
        return max(owner["spec"].get("replicas", 0), len(self.owned(owner))) if owner else 0

    async def sync(self, key: str) -> None:
        if owner := self.owners.objects.get(key):
            await self.reconcile(owner)

    async def reconcile(self, owner: Object) -> None:
        raise NotImplementedError

    def owned(self, owner: Object, resource: str = "pods") -> list[Object]:
        found = self.informer(resource).lookup(by_controller, owner["metadata"]["uid"])
        namespace = owner["metadata"]["namespace"]
        return [obj for obj in found if obj["metadata"]["namespace"] == namespace]

    async def claim(
        self, owner: Object, resource: str = "pods", fits: Callable[[Object], bool] = lambda _: True
    ) -> list[Object]:
        """What the owner controls, once it has adopted the orphans that it selects and let go of what it does not."""
        if not is_leaving(owner):
            selector, informer = self.selector(owner), self.informer(resource)

            def wanted(obj: Object) -> bool:
                return selector.matches(labels_of(obj)) and fits(obj)

            strays = [obj for obj in self.owned(owner, resource) if not wanted(obj)]
            release = {"$patch": "delete", "uid": owner["metadata"]["uid"]}
            await self.each(strays, partial(self.patch_metadata, resource, ownerReferences=[release]))
            orphans = filter(wanted, _orphans(informer, owner["metadata"]["namespace"]))
            await self.each(orphans, partial(self.patch_metadata, resource, ownerReferences=[owner_reference(owner)]))
        return self.owned(owner, resource)

    async def patch_metadata(self, resource: str, obj: Object, **changes: object) -> None:
        meta = obj["metadata"]
        patch = {"metadata": {"uid": meta["uid"], **changes}}
        with unless_gone():
            await self.client.patch(resource, meta["namespace"], meta["name"], patch, STRATEGIC_PATCH)

    async def report(self, owner: Object, status: Object) -> None:
        """Write the status onto the object as it is now, which a long sync has let others change."""
        if latest := self.latest(owner):
            await self.write_status(self.resource, latest, status)

    def latest(self, owner: Object) -> Object | None:
        found = self.owners.objects.get(key_for(owner))
        return found if found and found["metadata"]["uid"] == owner["metadata"]["uid"] else None

    def available(self, owner: Object, pods: Iterable[Object]) -> list[Object]:
        """Those that have been Ready for `minReadySeconds`. The owner is synced again when the next one will have."""
        now, seconds = self.clock.now(), owner["spec"].get("minReadySeconds", 0)
        timed = [(available_from(pod, seconds), pod) for pod in pods]
        if coming := [moment for moment, _ in timed if now < moment < math.inf]:
            self.enqueue_at(key_for(owner), min(coming))
        return [pod for moment, pod in timed if moment <= now]

    async def create_pod(self, owner: Object, pod: Object) -> None:
        try:
            created = await self.client.create("pods", pod)
        except ApiError as error:
            if not any(cause.get("reason") == "NamespaceTerminating" for cause in dig(error.details, "causes") or ()):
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


def _orphans(informer: Informer, namespace: str) -> list[Object]:
    return [obj for obj in informer.lookup(by_controller, orphans_in(namespace)) if not is_leaving(obj)]


def pod_from(owner: Object, template: Object | None = None) -> Object:
    """Its `metadata` and `spec` may be changed, but what they hold is shared with the template."""
    template, meta = template or owner["spec"]["template"], owner["metadata"]
    inherited = {name: template["metadata"].get(name) for name in ("labels", "annotations", "finalizers")}
    own = {
        "generateName": f"{meta['name']}-",
        "namespace": meta["namespace"],
        "ownerReferences": [owner_reference(owner)],
    }
    return {"metadata": inherited | own, "spec": dict(template["spec"])}


def add_to(meta: Object, field: str, pairs: dict[str, str]) -> None:
    """More labels or annotations, in a new map."""
    meta[field] = (meta.get(field) or {}) | pairs


def least_valuable_first(pods: list[Object]) -> list[Object]:
    """The order in which a workload gives up its pods."""
    crowds = Counter(pod["spec"].get("nodeName") for pod in pods)

    def expendability(pod: Object) -> tuple[object, ...]:
        node, ready = pod["spec"].get("nodeName"), condition_of(pod, "Ready") or {}
        is_ready = ready.get("status") == "True"
        return (
            not node,
            -_PHASE_RANKS.get(pod["status"].get("phase"), 0),
            not is_ready,
            -int(dig(pod, "metadata", "annotations", "controller.kubernetes.io/pod-deletion-cost") or 0),
            crowds[node],
            (is_ready and ready.get("lastTransitionTime")) or "",
            max((status["restartCount"] for status in container_statuses(pod)), default=0),
            pod["metadata"]["creationTimestamp"],
        )

    return sorted(pods, key=expendability, reverse=True)
