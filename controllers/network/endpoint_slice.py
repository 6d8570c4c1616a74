"""Keeps the EndpointSlices of each Service that has a selector."""

from ...registry.gocompat.text import aggregate
from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, labels_of
from ...registry.rest.records import key_for
from ..pods import by_node
from ..runtime.owners import is_leaving
from . import hints
from .backends import BackendPublisher, address_of, identity_of, inherited_labels, ports_of
from .hints import ZONE, is_topology_aware
from .slices import Group, Layout, SliceWriter

_CAPACITY = 100


class EndpointSliceController(BackendPublisher):
    component = "endpoint-slice-controller"

    def watch(self) -> None:
        super().watch()
        self._slices = SliceWriter(self, "endpointslice-controller.k8s.io", _CAPACITY)
        self._hinted: set[tuple[str, str]] = set()  # each a Service's uid and a family
        self._nodes = self.informer("nodes")
        self._nodes.observers.append(self._node_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if hints.zone_and_cpu(old) != hints.zone_and_cpu(new):
            for service in self.services.lookup(_by_awareness, True):
                self.enqueue(key_for(service))
        if not (old and new and labels_of(old).get(ZONE) == labels_of(new).get(ZONE)):
            for pod in self.pods.lookup(by_node, key_for(new or old or {})):
                self.enqueue_services_of(pod)

    async def publish(self, service: Object, pods: list[Object], stamp: dict[str, str]) -> None:
        layout, spec = Layout(service, inherited_labels(service), stamp=stamp), service["spec"]
        pods = pods if spec.get("publishNotReadyAddresses") else self._with_nodes(service, pods)
        for family in spec["ipFamilies"]:
            groups: dict[Group, list[Object]] = {}
            for pod in pods:
                if address := address_of(pod, family):
                    endpoint = _endpoint(service, pod, address, self._node_of(pod))
                    groups.setdefault(Group.of(family, ports_of(pod, service)), []).append(endpoint)
            self._hint(
                service, family, [each for group in groups.values() for each in group if each["conditions"]["ready"]]
            )
            layout.groups |= groups or {Group.of(family, None): []}
        await self._slices.write(layout)

    def _node_of(self, pod: Object) -> Object | None:
        return self._nodes.objects.get(pod["spec"].get("nodeName", ""))

    def _with_nodes(self, service: Object, pods: list[Object]) -> list[Object]:
        if skipped := [
            f"skipping Pod {pod['metadata']['name']} for Service {key_for(service)}: "
            f"Node {pod['spec'].get('nodeName', '')} Not Found"
            for pod in pods
            if not self._node_of(pod)
        ]:
            self.report(service, aggregate(skipped))
        return list(filter(self._node_of, pods))

    def _hint(self, service: Object, family: str, ready: list[Object]) -> None:
        subject = service["metadata"]["uid"], family
        if is_topology_aware(service):
            fault = hints.hint_by_shares(ready, self._nodes.derived(hints.zone_shares))
        else:
            hints.hint_nearby(ready, service["spec"].get("trafficDistribution"))
            fault = "Topology Aware Hints has been disabled" if subject in self._hinted else ""
        if fault:
            self._hinted.discard(subject)
            self.events.warning(service, "TopologyAwareHintsDisabled", f"{fault}, addressType: {family}")
        elif is_topology_aware(service) and subject not in self._hinted:
            self._hinted.add(subject)
            message = f"Topology Aware Hints has been enabled, addressType: {family}"
            self.events.normal(service, "TopologyAwareHintsEnabled", message)

    def report(self, service: Object, error: ApiError | str) -> None:
        why = f"Error updating Endpoint Slices for Service {key_for(service)}: {error}"
        self.events.warning(service, "FailedToUpdateEndpointSlices", why)


def _by_awareness(service: Object) -> tuple[bool]:
    return (is_topology_aware(service),)


def _endpoint(service: Object, pod: Object, address: str, node: Object | None) -> Object:
    serving, terminating = is_ready(pod), is_leaving(pod)
    ready = service["spec"].get("publishNotReadyAddresses") or (serving and not terminating)
    conditions = {"ready": ready, "serving": serving, "terminating": terminating}
    zone = {"zone": labels_of(node)[ZONE]} if node and labels_of(node).get(ZONE) else {}
    return {"addresses": [address], "conditions": conditions, **identity_of(pod, service), **zone}
