"""Gives a LoadBalancer Service an address, as a cloud would. Nothing listens there."""

import itertools
from collections.abc import Hashable, Iterator
from ipaddress import ip_network

from ...registry.meta.addresses import parse_ip
from ...registry.meta.objects import Object, dig
from ..runtime.controller import Controller, unless_gone
from ..runtime.owners import is_leaving

_FINALIZER = "service.kubernetes.io/load-balancer-cleanup"

# Set aside for benchmarks, and so not routed.
_POOLS = {"IPv4": ip_network("198.19.0.0/16"), "IPv6": ip_network("2001:2::/112")}


def _by_address(service: Object) -> Iterator[Hashable]:
    return (entry.get("ip") for entry in dig(service, "status", "loadBalancer", "ingress") or ())


class LoadBalancerController(Controller[str]):
    component = "service-controller"
    manager = "cloud-controller-manager"

    def watch(self) -> None:
        self._services = self.follow("services")
        self._numbers = itertools.count()

    async def sync(self, key: str) -> None:
        service = self._services.objects.get(key)
        if service is None:
            return
        finalizers = service["metadata"].get("finalizers", [])
        with unless_gone():
            if _FINALIZER in finalizers and (is_leaving(service) or service["spec"]["type"] != "LoadBalancer"):
                self.events.normal(service, "DeletingLoadBalancer", "Deleting load balancer")
                await self._set_finalizers(service, [name for name in finalizers if name != _FINALIZER])
                self.events.normal(service, "DeletedLoadBalancer", "Deleted load balancer")
            elif _needs_address(service) and not is_leaving(service):
                await self._ensure(await self._set_finalizers(service, [*dict.fromkeys([*finalizers, _FINALIZER])]))

    async def _set_finalizers(self, service: Object, finalizers: list[str]) -> Object:
        changed = service | {"metadata": service["metadata"] | {"finalizers": finalizers}}
        return await self.client.update("services", changed)

    async def _ensure(self, service: Object) -> None:
        spec = service["spec"]
        self.events.normal(service, "EnsuringLoadBalancer", "Ensuring load balancer")
        asked = parse_ip(spec.get("loadBalancerIP", ""))
        addresses = [str(asked)] if asked else list(map(self._free_address, spec["ipFamilies"]))
        balancer = {"ingress": [{"ip": address} for address in addresses]}
        await self.write_status("services", service, service["status"] | {"loadBalancer": balancer})
        self.events.normal(service, "EnsuredLoadBalancer", "Ensured load balancer")

    def _free_address(self, family: str) -> str:
        pool = _POOLS[family]
        numbers = itertools.islice(self._numbers, pool.num_addresses)
        addresses = (str(pool[1 + number % (pool.num_addresses - 2)]) for number in numbers)
        return next(address for address in addresses if not self._services.lookup(_by_address, address))


def _needs_address(service: Object) -> bool:
    """One that names a class is for another implementation to serve."""
    spec = service["spec"]
    is_ours = spec["type"] == "LoadBalancer" and "loadBalancerClass" not in spec
    return is_ours and not dig(service, "status", "loadBalancer", "ingress")
