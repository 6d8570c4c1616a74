"""`pods/eviction`: deletes a pod, if its disruption budget allows."""

from dataclasses import replace

from ...gocompat.text import plain
from ...helpers.pod_conditions import has_finished, is_ready, set_condition
from ...meta import errors
from ...meta.errors import ApiError
from ...meta.field import Path, invalid
from ...meta.objects import Object, Qualified, clone, condition_of, labels_of
from ...meta.selectors import Selector
from ...rest import deletion
from ...rest.client import Client
from ...rest.handler import Handler, Scope
from ...rest.informer import InformerFactory
from ...rest.options import check_delete_options
from ...rest.request import Reply, Request, success
from ...rest.resources import store_of
from ...versions.features import Features

_BUDGETS = "poddisruptionbudgets.policy"
_MAX_UNCONFIRMED = 2000
_UNSAFE = "ignoreStoreReadErrorWithClusterBreakingPotential"


class EvictionHandler(Handler):
    def __init__(self, scope: Scope, *, client: Client, informer: InformerFactory) -> None:
        super().__init__(scope)
        self.client = client
        self.informer = informer

    async def create(self, request: Request, obj: Object) -> Reply:
        if obj["metadata"].get("name") != request.name:
            raise errors.bad_request("name in URL does not match name in Eviction object")
        removal = replace(request, options=_delete_options(request, obj.get("deleteOptions", {})))
        await self.admission.validate(request, obj, None)
        while not await self._attempt(removal):
            pass
        return success(code=201)

    async def _attempt(self, request: Request) -> bool:
        """False if the pod or its budget changed meanwhile, so that the decision must be made again."""
        store = store_of(self.resource)
        pod = await store.read(store.record(request))
        check_delete_options(request.options)
        budget = self._budget_of(pod)
        free = budget is None or _may_lose_unready(budget, pod)
        if budget and not free and not await self._spend(request, budget):
            return False

        async def mark(latest: Object) -> None:
            deletion.check_preconditions(request.options, latest, Qualified("", "Pod"))
            if free and latest["metadata"]["resourceVersion"] != pod["metadata"]["resourceVersion"]:
                raise _Changed
            why = {"reason": "EvictionByEvictionAPI", "message": "Eviction API: evicting"}
            set_condition(latest, self.clock.timestamp(), "DisruptionTarget", "True", **why)

        try:
            await store.modify(request, mark)
        except _Changed:
            return False
        same_pod = {"preconditions": {"uid": pod["metadata"]["uid"]}}
        await deletion.delete(store, replace(request, options=request.options | same_pod), admit=False)
        return True

    def _budget_of(self, pod: Object) -> Object | None:
        """None too for a pod that is not serving, which no budget protects."""
        if has_finished(pod) or pod["status"].get("phase") == "Pending" or "deletionTimestamp" in pod["metadata"]:
            return None
        budgets = [
            budget
            for budget in self.informer(_BUDGETS).in_namespace(pod["metadata"]["namespace"])
            if "selector" in budget["spec"] and Selector.of(budget["spec"]["selector"]).matches(labels_of(pod))
        ]
        if len(budgets) > 1:
            why = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."
            raise errors.unclassified(why)
        return clone(budgets[0]) if budgets else None

    async def _spend(self, request: Request, budget: Object) -> bool:
        _check_has_room(budget, self.features)
        if request.dry_run:
            return True
        status, now = budget["status"], self.clock.timestamp()
        status["disruptionsAllowed"] -= 1
        status.setdefault("disruptedPods", {})[request.name] = now
        if not status["disruptionsAllowed"]:
            observed = status["observedGeneration"]
            set_condition(
                budget, now, "DisruptionAllowed", "False", reason="InsufficientPods", observedGeneration=observed
            )
        try:
            await self.client.update(_BUDGETS, budget, "status")
        except ApiError as error:
            if error.code != 409:
                raise
            return False
        return True


class _Changed(Exception):
    """The pod is no longer the one that the decision was about."""


def _delete_options(request: Request, sent: Object) -> Object:
    if sent.get(_UNSAFE):
        fault = invalid(
            Path("deleteOptions", _UNSAFE), True, "can not be set for pod eviction, try after removing the option"
        )
        raise errors.invalid(Qualified("policy", "Eviction"), request.name, [fault])
    outer, inner = request.options.get("dryRun"), sent.get("dryRun")
    if outer and inner and outer != inner:
        raise errors.unclassified(
            f"Non-matching dry-run options in request and content: {plain(outer)} and {plain(inner)}"
        )
    return sent | {"dryRun": inner or outer}


def _may_lose_unready(budget: Object, pod: Object) -> bool:
    if is_ready(pod):
        return False
    always = budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow"
    return bool(always or budget["status"]["currentHealthy"] >= budget["status"]["desiredHealthy"] > 0)


def _check_has_room(budget: Object, features: Features) -> None:
    name, status = budget["metadata"]["name"], budget["status"]
    if status.get("observedGeneration", 0) < budget["metadata"]["generation"]:
        raise _over_budget(
            f"The disruption budget {name} is still being processed by the server.", retryAfterSeconds=10
        )
    if len(status.get("disruptedPods", ())) > _MAX_UNCONFIRMED:
        why = "DisruptedPods map too big - too many evictions not confirmed by PDB controller"
        raise errors.forbidden(Qualified("policy", "poddisruptionbudget"), name, why)
    if not status["disruptionsAllowed"]:
        raise _over_budget(f"The disruption budget {name} {_why_no_room(budget, features)}")


def _why_no_room(budget: Object, features: Features) -> str:
    needed, healthy = budget["status"]["desiredHealthy"], budget["status"]["currentHealthy"]
    counts, refusal = (
        f"needs {needed} healthy pods and has {healthy} currently",
        "does not allow evicting pods currently",
    )
    if not features.since("1.35"):
        return counts
    verdict = condition_of(budget, "DisruptionAllowed") or {}
    message = verdict.get("status") == "False" and verdict["message"]
    if message and verdict["reason"] == "SyncFailed":
        return f"{refusal} because it failed sync: {message}"
    if healthy <= needed:
        return counts
    return f"{refusal} ({verdict['reason']}): {message}" if message else refusal


def _over_budget(cause: str, **more: int) -> ApiError:
    details = {"causes": [{"reason": "DisruptionBudget", "message": cause}], **more}
    return ApiError(
        429, "TooManyRequests", "Cannot evict pod as it would violate the pod's disruption budget.", details
    )
