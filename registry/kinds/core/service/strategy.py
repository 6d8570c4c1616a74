"""How Services are written and shown."""

from collections.abc import Iterator
from typing import Any

from .....storage.log import Log
from ....catalog.resource import Resource
from ....fieldmanager.fieldset import FieldSet
from ....meta.addresses import Network, family_of
from ....meta.clock import Clock
from ....meta.errors import refuse_invalid
from ....meta.field import Errors
from ....meta.objects import Object, dig
from ....meta.selectors import format_label_map
from ....rest.informer import InformerFactory
from ....rest.printers import AGE, NAME, Column, age, wide
from ....rest.request import Request
from ....rest.strategy import StatusStrategy, Strategy, set_defaults
from ...networking.common import balancer_addresses, balancer_warnings, service_name_format
from ..proxies import ServiceProxy
from . import changes, traits, validation
from .allocation import KIND, Allocation
from .ip_families import settle_families
from .pools import Pools, Reservation
from .store import ServiceStore

_AFFINITY_SECONDS = 10800


class ServiceStrategy(Strategy):
    reset_fields = FieldSet.of("status")
    allow_create_on_update = True
    returns_deleted_object = True
    selectable = ("spec.clusterIP", "spec.type")
    columns = (NAME, *map(Column, ("Type", "Cluster-IP", "External-IP", "Port(s)")), AGE, wide("Selector"))

    def __init__(
        self, resource: Resource, clock: Clock, *, log: Log, informer: InformerFactory, service_ranges: list[Network]
    ) -> None:
        super().__init__(resource, clock)
        self.name_format = service_name_format(self.features)
        self._pools = Pools(log, informer)
        self.service_ranges = service_ranges

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        set_defaults(spec, type="ClusterIP", sessionAffinity="None")
        _default_affinity(spec)
        for port in traits.ports(spec):
            set_defaults(port, protocol="TCP")
            port["targetPort"] = port.get("targetPort") or port["port"]
        if traits.is_reachable_from_outside(spec):
            set_defaults(spec, externalTrafficPolicy="Cluster")
        if spec["type"] == "ClusterIP" or traits.may_have_node_ports(spec):
            set_defaults(spec, internalTrafficPolicy="Cluster")
        if traits.is_balanced(spec):
            set_defaults(spec, allocateLoadBalancerNodePorts=True)
            for entry in obj["status"]["loadBalancer"].get("ingress") or ():
                if entry.get("ip"):
                    set_defaults(entry, ipMode="VIP")

    async def begin_create(self, obj: Object, request: Request) -> None:
        self._allocate(obj, None, request)

    async def begin_update(self, obj: Object, old: Object, request: Request) -> None:
        changes.keep_allocated(obj["spec"], old["spec"])
        self._allocate(obj, old["spec"], request)

    def _allocate(self, obj: Object, old: Object | None, request: Request) -> None:
        changes.align_cluster_ips(obj["spec"], old)
        configured = [family_of(network) for network in self.service_ranges]
        refuse_invalid(
            KIND, obj["metadata"].get("name", ""), settle_families(obj["spec"], old, configured, self.features)
        )
        Allocation(obj, Reservation(self._pools, request), self.features).complete(old)

    def prepare_for_update(self, obj: Object, old: Object) -> None:
        changes.drop_outgrown(obj["spec"], old["spec"])
        if not traits.is_balanced(obj["spec"]):
            obj["status"] = obj["status"] | {"loadBalancer": {}}

    def validate(self, obj: Object) -> Errors:
        return validation.validate_service(obj, self.features)

    def validate_update(self, obj: Object, old: Object) -> Errors:
        yield from self.validate_metadata_update(obj, old)
        yield from validation.validate_service_update(obj["spec"], old["spec"])
        yield from self.validate(obj)

    def warnings_on_create(self, obj: Object) -> Iterator[str]:
        yield from validation.service_warnings(obj, self.features)
        if obj["spec"].get("trafficDistribution") == "PreferClose" and self.features.since("1.35"):
            yield 'spec.trafficDistribution: "PreferClose" is deprecated; use "PreferSameZone"'

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return self.warnings_on_create(obj)

    def canonicalize(self, obj: Object) -> None:
        if traits.is_alias(obj["spec"]):
            obj["spec"].pop("internalTrafficPolicy", None)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        ports = ",".join(map(_show_port, traits.ports(spec))) or "<none>"
        selector = format_label_map(spec.get("selector"))
        addresses = [spec.get("clusterIP", "<none>"), _external_addresses(obj)]
        return [obj["metadata"]["name"], spec["type"], *addresses, ports, age(obj, now), selector]


class ServiceStatusStrategy(StatusStrategy):
    def validate_status(self, obj: Object, old: Object) -> Errors:
        return validation.validate_balancer_status(obj)

    def warnings_on_update(self, obj: Object, old: Object) -> Iterator[str]:
        return balancer_warnings(obj)


def _default_affinity(spec: Object) -> None:
    seconds = dig(spec, "sessionAffinityConfig", "clientIP", "timeoutSeconds")
    if spec["sessionAffinity"] == "None":
        spec.pop("sessionAffinityConfig", None)
    elif spec["sessionAffinity"] == "ClientIP" and seconds is None:
        spec["sessionAffinityConfig"] = {"clientIP": {"timeoutSeconds": _AFFINITY_SECONDS}}


def _show_port(port: Object) -> str:
    node_port = f":{port['nodePort']}" if port.get("nodePort", 0) > 0 else ""
    return f"{port['port']}{node_port}/{port['protocol']}"


def _external_addresses(obj: Object) -> str:
    spec = obj["spec"]
    if traits.is_alias(spec):
        return str(spec["externalName"])
    addresses = [*balancer_addresses(obj), *spec.get("externalIPs", ())]
    return ",".join(addresses) or ("<pending>" if traits.is_balanced(spec) else "<none>")


ENDPOINTS = {"": ServiceStrategy, "status": ServiceStatusStrategy, "proxy": ServiceProxy}
STORE = ServiceStore
