"""The objects of a dump, and the settings that follow from them."""

from dataclasses import replace
from ipaddress import ip_network

from ...manifests.loader import load
from ...registry.catalog.settings import DEFAULT_SERVICE_RANGE
from ...registry.meta.addresses import parse_ip
from ...registry.meta.objects import Object, dig
from ..settings import ClusterSettings

_PREFIX_LENGTHS = {4: 16, 6: 112}


class Dump:
    def __init__(self, settings: ClusterSettings) -> None:
        """Raises ManifestError."""
        self.objects = load(settings.imports)
        self.settings = replace(
            settings,
            nodes=0 if settings.nodes is None and self._has_nodes() else settings.nodes,
            service_cluster_ip_range=self._service_range(settings.service_cluster_ip_range),
        )

    def _of_kind(self, kind: str) -> list[Object]:
        return [obj for obj in self.objects if obj["kind"] == kind]

    def _has_nodes(self) -> bool:
        return bool(self._of_kind("Node")) or any(dig(pod, "spec", "nodeName") for pod in self._of_kind("Pod"))

    def _service_range(self, chosen: str) -> str:
        """The Service `kubernetes` has the first address. The length is a guess, which a ServiceCIDR corrects."""
        if chosen != DEFAULT_SERVICE_RANGE:
            return chosen
        for cidr in filter(is_the_servers_own, self._of_kind("ServiceCIDR")):
            if isinstance(ranges := dig(cidr, "spec", "cidrs"), list):
                return ",".join(map(str, ranges))
        for service in filter(is_the_servers_own, self._of_kind("Service")):
            if address := parse_ip(str(dig(service, "spec", "clusterIP"))):
                lengths = range(_PREFIX_LENGTHS[address.version], address.max_prefixlen - 2)
                networks = (ip_network((address, length), strict=False) for length in lengths)
                return next((str(network) for network in networks if network[1] == address), chosen)
        return chosen


def is_the_servers_own(obj: Object) -> bool:
    """The Service `kubernetes`, and what goes with it."""
    return dig(obj, "metadata", "name") == "kubernetes" and dig(obj, "metadata", "namespace") in (None, "default")
