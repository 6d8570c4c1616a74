"""Works out how many of a budget's pods may be evicted."""

from contextlib import suppress

from ...registry.gocompat.text import quote
from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, controller_of, dig, labels_of
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.meta.users import User
from ...registry.rest.records import key_for
from ..pods import portion
from ..runtime.conditions import with_condition
from ..runtime.controller import Controller, service_account, unless_gone
from ..runtime.owners import is_leaving
from ..runtime.selection import Selectors, select

_BUDGETS = "poddisruptionbudgets.policy"
_DELETION_SECONDS = 120  # within which an evicted pod is expected to be deleted
_UNMANAGED = (
    "Pods selected by this PodDisruptionBudget (selector: {}) were found to be unmanaged. As a result, the status of "
    "the PDB cannot be calculated correctly, which may result in undefined behavior. To account for these pods please "
    'set ".spec.minAvailable" field of the PDB to an integer value.'
)


class _UnknownScale(Exception):
    """Why the number of pods that there should be cannot be told."""


def _selector_of(budget: Object) -> Selector | None:
    with suppress(SelectorError, KeyError):
        return Selector.of(budget["spec"]["selector"])
    return None


def _standing(pod: Object | None) -> object:
    return pod and (labels_of(pod), is_ready(pod), is_leaving(pod), controller_of(pod))


class DisruptionController(Controller[str]):
    component = "controllermanager"

    def user(self) -> User:
        return service_account("disruption-controller")

    def watch(self) -> None:
        self._overlapped: set[str] = set()  # pods that have changed under several budgets
        self._budgets = self.follow(_BUDGETS)
        self._selectors = Selectors(self._budgets, _selector_of)
        self._pods = self.informer("pods")
        self._pods.observers.append(self._pod_changed)

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in (old, new) if _standing(old) != _standing(new) else ():
            for budget in self._selectors.taking(pod) if pod else ():
                self.enqueue(key_for(budget))
        if new and len(list(self._selectors.taking(new))) > 1:
            self._overlapped.add(key_for(new))
        elif old:
            self._overlapped.discard(key_for(old))

    def _pods_of(self, key: str) -> list[Object]:
        budget = self._budgets.objects.get(key)
        if budget is None or (selector := _selector_of(budget)) is None:
            return []
        records = select(self.log, "pods", budget["metadata"]["namespace"], selector)
        return [self._pods.objects[record.key] for record in records]

    def size(self, key: str) -> int:
        return len(self._pods_of(key))

    async def sync(self, key: str) -> None:
        budget, pods = self._budgets.objects.get(key), self._pods_of(key)
        if budget is None:
            return
        if not pods:
            self.events.normal(budget, "NoPods", "No matching pods found")
        self._warn_of_overlaps(budget, pods)
        try:
            status = self._status(budget, pods, *await self._expected_and_desired(budget, pods))
            reason, message = "SufficientPods" if status["disruptionsAllowed"] else "InsufficientPods", ""
        except _UnknownScale as error:
            why = f"Failed to calculate the number of expected pods: {error}"
            self.events.warning(budget, "CalculateExpectedPodCountFailed", why)
            status, reason, message = budget["status"] | {"disruptionsAllowed": 0}, "SyncFailed", str(error)
        condition = {
            "type": "DisruptionAllowed",
            "status": str(reason == "SufficientPods"),
            **{name: status[name] for name in ("observedGeneration",) if name in status},
            "lastTransitionTime": self.clock.timestamp(),
            "reason": reason,
            "message": message,
        }
        conditions = with_condition(budget["status"].get("conditions") or [], condition)
        await self.write_status(_BUDGETS, budget, status | {"conditions": conditions})

    def _warn_of_overlaps(self, budget: Object, pods: list[Object]) -> None:
        for pod in pods if self._overlapped else ():
            if key_for(pod) in self._overlapped:
                self._overlapped.remove(key_for(pod))
                subject = "/".join(quote(pod["metadata"][name]) for name in ("namespace", "name"))
                chosen = f"Chose {quote(budget['metadata']['name'])} arbitrarily."
                why = f"Pod {subject} matches multiple PodDisruptionBudgets.  {chosen}"
                self.events.warning(pod, "MultiplePodDisruptionBudgets", why)

    def _status(self, budget: Object, pods: list[Object], expected: int, desired: int) -> Object:
        staying = [pod for pod in pods if not is_leaving(pod)]
        disrupted = self._still_disrupted(budget, staying)
        healthy = sum(is_ready(pod) and pod["metadata"]["name"] not in disrupted for pod in staying)
        return {
            "observedGeneration": budget["metadata"]["generation"],
            **({"disruptedPods": disrupted} if disrupted else {}),
            "disruptionsAllowed": max(healthy - desired, 0) if expected else 0,
            "currentHealthy": healthy,
            "desiredHealthy": desired,
            "expectedPods": expected,
        }

    def _still_disrupted(self, budget: Object, pods: list[Object]) -> dict[str, str]:
        """The pods whose eviction was granted, and whose deletion is still awaited."""
        granted, awaited = budget["status"].get("disruptedPods") or {}, {}
        for pod in pods:
            if since := granted.get(name := pod["metadata"]["name"]):
                if (deadline := parse_time(since) + _DELETION_SECONDS) > self.clock.now():
                    awaited[name] = since
                    self.enqueue_at(key_for(budget), deadline)
                else:
                    why = f"Pod was expected by PDB {key_for(budget)} to be deleted but it wasn't"
                    self.events.warning(pod, "NotDeleted", why)
        return awaited

    async def _expected_and_desired(self, budget: Object, pods: list[Object]) -> tuple[int, int]:
        least, most_missing = budget["spec"].get("minAvailable"), budget["spec"].get("maxUnavailable")
        if least is None and most_missing is None:
            return 0, 0
        if isinstance(least, int):
            return len(pods), least
        one_of_each = {dig(controller_of(pod), "uid"): pod for pod in reversed(pods)}
        if one_of_each.pop(None, None):
            self.events.warning(budget, "UnmanagedPods", _UNMANAGED.format(_selector_of(budget)))
        expected = sum(dict([await self._scale_behind(pod) for pod in one_of_each.values()]).values())
        if least is None:
            return expected, max(expected - portion(most_missing, expected, round_up=True), 0)
        return expected, portion(least, expected, round_up=True)

    async def _scale_behind(self, pod: Object) -> tuple[str, int]:
        """The uid and the replicas of the workload that the pod belongs to."""
        namespace, owner = pod["metadata"]["namespace"], controller_of(pod) or {}
        if owner["kind"] == "ReplicaSet":
            replica_set = self.informer("replicasets.apps").get(namespace, owner["name"])
            above = (
                controller_of(replica_set) if replica_set and replica_set["metadata"]["uid"] == owner["uid"] else None
            )
            if above and above["kind"] == "Deployment" and (scale := await self._scale(namespace, above)):
                return scale
        if scale := await self._scale(namespace, owner):
            return scale
        raise _UnknownScale(f"found no controllers for pod {quote(pod['metadata']['name'])}")

    async def _scale(self, namespace: str, owner: Object) -> tuple[str, int] | None:
        resource = self.catalog.of_kind(owner["apiVersion"], owner["kind"])
        if resource is None:
            raise _UnknownScale(f"no matches for kind {quote(owner['kind'])} in version {quote(owner['apiVersion'])}")
        if "scale" not in resource.endpoints:
            raise _UnknownScale(f"{resource.qualified} does not implement the scale subresource")
        try:
            with unless_gone():
                scale = await self.client.get(resource, namespace, owner["name"], "scale")
                if scale["metadata"]["uid"] == owner["uid"]:
                    return owner["uid"], scale["spec"].get("replicas", 0)
        except ApiError as error:
            raise _UnknownScale(error.message) from None
        return None
