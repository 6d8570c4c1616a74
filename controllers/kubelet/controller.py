"""One kubelet for every node that is Ready."""

from collections import defaultdict
from functools import partial

from ...containers.script import OUTCOMES, explain_unknown
from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import has_finished, is_ready
from ...registry.meta.addresses import Network
from ...registry.meta.objects import Object
from ...registry.meta.users import User
from ...registry.rest.records import key_for
from ...storage.record import key_of
from ..nodes.machines import KUBELET
from ..nodes.placement import is_node_ready
from ..outcomes import Outcomes
from ..pods import by_node, is_held
from ..runtime.context import ControllerContext
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving
from .addresses import Addresses, addresses_of
from .lifecycle import Lifecycle
from .needs import SOURCES, first_lack


class Kubelet(Controller[str]):
    component = manager = "kubelet"
    concurrency = 32

    def __init__(
        self, context: ControllerContext, name: str, *, outcomes: Outcomes, service_ranges: list[Network]
    ) -> None:
        self._outcomes = outcomes
        self._service_ranges = service_ranges
        super().__init__(context, name)

    def user(self) -> User:
        return KUBELET

    def watch(self) -> None:
        self._held_back: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # by the kind and key that they lack
        self._outcomes.listeners.append(self._review_all)
        self._addresses = Addresses([network.version for network in self._service_ranges])
        self.observe("pods", self._addresses.pod_changed)
        self._pods = self.observe("pods", self._pod_changed)
        self._nodes = self.observe("nodes", self._node_changed)
        for kind, resource in SOURCES.items():
            self.observe(resource, partial(self._source_changed, kind))

    def _pod_changed(self, old: Object | None, new: Object | None) -> None:
        if new and "nodeName" in new["spec"] and not self._is_steady(new):
            self.enqueue(key_for(new))

    def _is_steady(self, pod: Object) -> bool:
        """Most pods are Ready and are to stay so, which takes no sync to tell."""
        spec, status = pod["spec"], pod["status"]
        return (
            status.get("observedGeneration") == pod["metadata"].get("generation")
            and is_ready(pod)
            and not (is_leaving(pod) or "activeDeadlineSeconds" in spec or "readinessGates" in spec)
            and self._outcomes.of(pod) == "Running"
        )

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if new and is_node_ready(new) and not (old and is_node_ready(old)):
            for pod in self._pods.lookup(by_node, key_for(new)):
                self.enqueue(key_for(pod))

    def _source_changed(self, kind: str, old: Object | None, new: Object | None) -> None:
        for key in self._held_back.pop((kind, key_for(new or old or {})), ()):
            self.enqueue(key)

    def _review_all(self) -> None:
        for pod in self._pods.all():
            self._pod_changed(pod, pod)

    async def sync(self, key: str) -> None:
        pod = self._pods.objects.get(key)
        node = pod and self._nodes.objects.get(pod["spec"].get("nodeName", ""))
        if not pod or not node or not is_node_ready(node):
            return
        with unless_gone():
            if not has_finished(pod):
                await self._report(pod, node, self._advance(key, pod))
            elif is_leaving(pod) and not is_held(pod):
                await self.delete("pods", pod, gracePeriodSeconds=0)

    def _advance(self, key: str, pod: Object) -> Lifecycle:
        now = self.clock.now()
        lifecycle, outcome, deadline = Lifecycle(pod, now), self._outcomes.of(pod), _deadline(pod)
        if is_leaving(pod):
            lifecycle.stop()
        elif deadline and deadline <= now:
            lifecycle.stop("DeadlineExceeded", "Pod was active on the node longer than the specified deadline")
        elif outcome not in OUTCOMES:
            lifecycle.refuse(explain_unknown(outcome))
        elif not lifecycle.has_started and (lack := first_lack(self.informer, pod)):
            self._held_back[lack.kind, key_of(pod["metadata"]["namespace"], lack.name)].add(key)
            lifecycle.hold(lack)
        else:
            lifecycle.run(outcome)
        for moment in filter(None, (deadline, lifecycle.due)):
            self.enqueue_at(key, moment)
        return lifecycle

    async def _report(self, pod: Object, node: Object, lifecycle: Lifecycle) -> None:
        host = [entry["address"] for entry in node["status"].get("addresses", ()) if entry["type"] == "InternalIP"][:1]
        own = addresses_of(pod)
        if not own and (lifecycle.has_sandbox or lifecycle.has_started):
            own = host if pod["spec"].get("hostNetwork") else self._addresses.take()
        status = lifecycle.status() | _address_fields("hostIP", host) | _address_fields("podIP", own)
        if await self.write_status("pods", pod, status) is not pod:
            for note in lifecycle.notes:
                record = self.events.warning if note.is_warning else self.events.normal
                record(pod, note.reason, note.message, field_path=note.field_path, host=node["metadata"]["name"])


def _deadline(pod: Object) -> float | None:
    seconds, started = pod["spec"].get("activeDeadlineSeconds"), pod["status"].get("startTime")
    return parse_time(started) + seconds if seconds and started else None


def _address_fields(field: str, addresses: list[str]) -> Object:
    return {field: addresses[0], f"{field}s": [{"ip": address} for address in addresses]} if addresses else {}
