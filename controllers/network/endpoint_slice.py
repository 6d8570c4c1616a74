"""Keeps the EndpointSlices of each Service that has a selector."""

from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, labels_of
from ...registry.rest.records import key_for
from ..pods import by_node
from ..runtime.owners import is_leaving
from .backends import BackendPublisher, address_of, identity_of, inherited_labels, ports_of, trigger_time
from .slices import Group, Layout, SliceWriter

_CAPACITY = 100
_ZONE = "topology.kubernetes.io/zone"


class EndpointSliceController(BackendPublisher):
    component = "endpoint-slice-controller"

    def watch(self) -> None:
        super().watch()
        self._slices = SliceWriter(self, "endpointslice-controller.k8s.io", _CAPACITY)
        self._nodes = self.informer("nodes")
        self._nodes.observers.append(self._node_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> None:
        if old and new and labels_of(old).get(_ZONE) == labels_of(new).get(_ZONE):
            return
        for pod in self.pods.lookup(by_node, key_for(new or old or {})):
            self.enqueue_services_of(pod)

    async def publish(self, service: Object, pods: list[Object]) -> None:
        layout, spec = Layout(service, inherited_labels(service), stamp=trigger_time(service, pods)), service["spec"]
        for family in spec["ipFamilies"]:
            groups: dict[Group, list[Object]] = {}
            for pod in pods:
                node = self._nodes.get("", pod["spec"].get("nodeName", ""))
                if (node or spec.get("publishNotReadyAddresses")) and (address := address_of(pod, family)):
                    endpoint = _endpoint(service, pod, address, labels_of(node).get(_ZONE) if node else None)
                    groups.setdefault(Group.of(family, ports_of(pod, service)), []).append(endpoint)
            layout.groups |= groups or {Group.of(family, None): []}
        await self._slices.write(layout)

    def report(self, service: Object, error: ApiError) -> None:
        why = f"Error updating Endpoint Slices for Service {key_for(service)}: {error}"
        self.events.warning(service, "FailedToUpdateEndpointSlices", why)


def _endpoint(service: Object, pod: Object, address: str, zone: str | None) -> Object:
    serving, terminating = is_ready(pod), is_leaving(pod)
    ready = service["spec"].get("publishNotReadyAddresses") or (serving and not terminating)
    conditions = {"ready": ready, "serving": serving, "terminating": terminating}
    endpoint = {"addresses": [address], "conditions": conditions, **identity_of(pod, service)}
    if zone:
        endpoint["zone"] = zone
    if ready and (hints := _hints(endpoint, service["spec"].get("trafficDistribution"))):
        endpoint["hints"] = hints
    return endpoint


def _hints(endpoint: Object, distribution: str | None) -> Object:
    hints = {}
    if distribution and "zone" in endpoint:
        hints["forZones"] = [{"name": endpoint["zone"]}]
    if distribution == "PreferSameNode" and "nodeName" in endpoint:
        hints["forNodes"] = [{"name": endpoint["nodeName"]}]
    return hints
