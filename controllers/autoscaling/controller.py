"""HorizontalPodAutoscaler. It looks when something has changed, a window or a period runs out, or an adapter is due."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial

from ...registry.catalog.resource import Resource
from ...registry.gocompat.text import plain
from ...registry.gocompat.times import format_time
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.meta.selector_syntax import parse_label_selector
from ...registry.meta.selectors import Selector, SelectorError
from ...registry.rest.records import key_for
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller
from ..runtime.selection import select
from .adapters import Adapters
from .calculator import Calculator
from .damping import Damper
from .reach import Reach
from .review import ABLE, ACTIVE, Review
from .sources import Sources
from .targets import Pods, resource_of
from .usage import Usage

_AUTOSCALERS = "horizontalpodautoscalers.autoscaling"
_PERIOD = 15
_PATIENCE = 5000  # writes, after which it stops waiting for the other controllers to finish


@dataclass
class _Memory:
    damper: Damper | None = None
    rivals: frozenset[str] = frozenset()  # the other autoscalers of its pods
    is_waiting: bool = False
    is_due: bool = False
    is_polling: bool = False  # nothing tells when an adapter's values change
    # It scales once in a period, as a real one does, unless a test changes its spec or the load.
    resting_until: float = 0
    acted_on: object = None


def _by_target(hpa: Object) -> Iterable[Hashable]:
    target = hpa["spec"]["scaleTargetRef"]
    return ((hpa["metadata"]["namespace"], target["kind"], target["name"]),)


class Autoscalers(Controller[str]):
    component = "horizontal-pod-autoscaler"

    def __init__(self, context: ControllerContext, name: str, *, usage: Usage, adapters: Adapters) -> None:
        self._usage = usage
        self._adapters = adapters
        super().__init__(context, name)

    def watch(self) -> None:
        self._memories: dict[str, _Memory] = {}
        self._reach = Reach()
        self._observed: set[str] = set()
        self._usage.listeners.append(self._review_all)
        self._adapters.listeners.append(self._review_all)
        self.catalog.listeners.append(self._review_all)
        self._autoscalers = self.informer(_AUTOSCALERS)
        self.observe(_AUTOSCALERS, self._autoscaler_changed)
        self._pods = self.observe("pods", self._pod_changed)

    def _review_all(self) -> None:
        for key in self._autoscalers.objects:
            self.enqueue(key)

    def hasten(self) -> None:
        super().hasten()
        for key in filter(self._is_polling, self._memories):
            self.enqueue(key)

    def _is_polling(self, key: str) -> bool:
        return key in self._memories and self._memories[key].is_polling

    def _autoscaler_changed(self, old: Object | None, new: Object | None) -> None:
        if new:
            # An adapter may have another value each time, so looking again after each new status would never end.
            if not (old and old["spec"] == new["spec"] and self._is_polling(key_for(new))):
                self.enqueue(key_for(new))
        elif old and (memory := self._memories.pop(key_for(old), None)):
            self._reach.remove(key_for(old))
            self._note_rivals(memory, frozenset())

    def _target_changed(self, old: Object | None, new: Object | None) -> None:
        target = new or old or {}
        meta = target["metadata"]
        for hpa in self._autoscalers.lookup(_by_target, (meta.get("namespace"), target["kind"], meta["name"])):
            self.enqueue(key_for(hpa))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        for pod in filter(None, (old, new)):
            for key in self._reach.taking(pod):
                self.enqueue(key)

    def size(self, key: str) -> int:
        return self._autoscalers.objects.get(key, {}).get("status", {}).get("currentReplicas") or 0

    async def sync(self, key: str) -> None:
        if (hpa := self._autoscalers.objects.get(key)) is None:
            return
        memory, now = self._memories.setdefault(key, _Memory()), self.clock.now()
        if now < memory.resting_until and memory.acted_on == (hpa["spec"], self._usage.version):
            self.enqueue_at(key, memory.resting_until)
        elif memory.is_due:
            memory.is_due = memory.is_polling = False
            await self._review(hpa, memory, Review(hpa, now))
        elif not memory.is_waiting:
            # Half-made pods would give it readings that a real one, which looks so seldom, hardly ever sees.
            memory.is_waiting = True
            self.context.defer(_PATIENCE, partial(self._call, key, memory))

    def _call(self, key: str, memory: _Memory) -> None:
        memory.is_waiting, memory.is_due = False, True
        self.enqueue(key)

    async def _review(self, hpa: Object, memory: _Memory, review: Review) -> None:
        try:
            resource = self._resource_of(hpa["spec"]["scaleTargetRef"])
            scale = await self.client.get(
                resource, hpa["metadata"]["namespace"], hpa["spec"]["scaleTargetRef"]["name"], "scale"
            )
        except (ApiError, LookupError) as error:
            review.refuse(
                ABLE, "FailedGetScale", "the HPA controller was unable to get the target's current scale: {}", error
            )
        else:
            await self._scale(hpa, memory, review, resource, scale)
        if await self.write_status(_AUTOSCALERS, hpa, review.status) is not hpa:
            for reason, message in review.warnings:
                self.events.warning(hpa, reason, message)

    def _resource_of(self, target: Object) -> Resource:
        found = resource_of(self.catalog, target)
        if found.storage not in self._observed:
            self._observed.add(found.storage)
            self.informer(found.storage).observers.append(self._target_changed)
        return found

    async def _scale(self, hpa: Object, memory: _Memory, review: Review, resource: Resource, scale: Object) -> None:
        key, current = key_for(hpa), scale["spec"].get("replicas", 0)
        damper = memory.damper = memory.damper or Damper(current)
        damper.begin(review.now)
        wanted = review.bounded(current)
        if wanted is None and (pods := self._own_pods(hpa, memory, scale, review)) is not None:
            sources = Sources(self._usage, self._adapters, self.catalog, pods)
            wanted = await review.measured(current, Calculator(sources, hpa, scale, review.now, self.features), damper)
            memory.is_polling = sources.has_asked_adapter
        if memory.is_polling:
            self.enqueue_at(key, review.now + _PERIOD)
        if damper.due < math.inf:
            self.enqueue_at(key, damper.due)
        if wanted is not None and (wanted == current or await self._rescale(hpa, review, resource, wanted)):
            review.status["desiredReplicas"] = wanted
            if wanted != current:
                damper.note_change(review.now, wanted - current)
                memory.resting_until, memory.acted_on = review.now + _PERIOD, (hpa["spec"], self._usage.version)

    async def _rescale(self, hpa: Object, review: Review, resource: Resource, replicas: int) -> bool:
        namespace, name = hpa["metadata"]["namespace"], hpa["spec"]["scaleTargetRef"]["name"]
        news = f"New size: {replicas}; reason: {review.why}"
        self.enqueue_at(key_for(hpa), review.now + _PERIOD)
        try:
            await self.client.patch(resource, namespace, name, {"spec": {"replicas": replicas}}, subresource="scale")
        except ApiError as error:
            review.note(
                ABLE, False, "FailedUpdateScale", f"the HPA controller was unable to update the target scale: {error}"
            )
            review.warnings.append(("FailedRescale", f"{news}; error: {error}"))
            return False
        review.note(
            ABLE, True, "SucceededRescale", f"the HPA controller was able to update the target scale to {replicas}"
        )
        review.status["lastScaleTime"] = format_time(review.now)
        self.events.normal(hpa, "SuccessfulRescale", news)
        return True

    def _own_pods(self, hpa: Object, memory: _Memory, scale: Object, review: Review) -> Pods | None:
        """None if the target does not say which they are, or another autoscaler has any of them."""
        key, namespace = key_for(hpa), hpa["metadata"]["namespace"]
        if (selector := _selector_in(scale, review)) is None:
            return None
        self._reach.put(key, namespace, selector)
        pods = [self._pods.objects[record.key] for record in select(self.log, "pods", namespace, selector)]
        self._note_rivals(memory, frozenset(other for pod in pods for other in self._reach.taking(pod)) - {key})
        if memory.rivals:
            everyone = plain(sorted({key, *memory.rivals}))
            review.refuse_selector(
                "AmbiguousSelector", f"pods by selector {selector} are controlled by multiple HPAs: {everyone}"
            )
        return None if memory.rivals else Pods(namespace, selector, pods)

    def _note_rivals(self, memory: _Memory, rivals: frozenset[str]) -> None:
        for key in memory.rivals ^ rivals:
            self.enqueue(key)
        memory.rivals = rivals


def _selector_in(scale: Object, review: Review) -> Selector | None:
    try:
        if selector := parse_label_selector(scale["status"].get("selector", "")):
            return selector
        review.refuse_selector("SelectorRequired", "selector is required")
        review.note(ACTIVE, False, "InvalidSelector", "the HPA target's scale is missing a selector")
    except SelectorError as error:
        why = f"couldn't convert selector into a corresponding internal selector object: {error}"
        review.refuse_selector("InvalidSelector", why)
    return None
