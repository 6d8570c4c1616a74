"""Reports a range of cluster IPs as ready, and holds back its deletion while a Service depends on it."""

from ...registry.bootstrap.network import DEFAULT_RANGE_READY, RANGE_FINALIZER, RANGE_MANAGER, RANGE_READY
from ...registry.gocompat.times import parse_time
from ...registry.meta.addresses import Network, parse_cidr, parse_ip
from ...registry.meta.objects import Object, condition_of, labels_of
from ...registry.rest.client import Client
from ...registry.rest.records import key_for
from ..runtime.controller import Controller, unless_gone

_RANGES = "servicecidrs.networking.k8s.io"
_GRACE_SECONDS = 10
_IN_USE = {
    "type": "Ready",
    "status": "False",
    "reason": "Terminating",
    "message": "There are still IPAddresses referencing the ServiceCIDR, "
    "please remove them or create a new ServiceCIDR",
}


def _networks(service_cidr: Object) -> list[Network]:
    return [parsed[1] for parsed in map(parse_cidr, service_cidr["spec"]["cidrs"]) if parsed]


class ServiceCIDRController(Controller[str]):
    component = "service-cidrs-controller"

    def watch(self) -> None:
        self._ranges = self.follow(_RANGES)
        self.observe(_RANGES, self._review_deletions)
        self._addresses = self.observe("ipaddresses.networking.k8s.io", self._review_deletions)

    def _review_deletions(self, old: Object | None, new: Object | None) -> None:
        for service_cidr in self._ranges.all():
            if "deletionTimestamp" in service_cidr["metadata"]:
                self.enqueue(key_for(service_cidr))

    async def sync(self, key: str) -> None:
        obj = self._ranges.objects.get(key)
        if (
            obj is None
            or (present := condition_of(obj, "Ready") or {}).get("message") == DEFAULT_RANGE_READY["message"]
        ):
            return  # it is from a cluster without this controller, and opening a file is to change nothing
        deleted, finalizers = obj["metadata"].get("deletionTimestamp"), obj["metadata"].get("finalizers", [])
        if not deleted and RANGE_FINALIZER not in finalizers:
            await self._set_finalizers(obj, [*finalizers, RANGE_FINALIZER])
        elif not deleted or self._is_needed(obj):
            if not (wanted := _IN_USE if deleted else RANGE_READY).items() <= present.items():
                await self._report(obj, wanted | {"lastTransitionTime": self.clock.timestamp()})
        elif self.clock.now() < (due := parse_time(deleted) + _GRACE_SECONDS):
            self.enqueue_at(key, due)
        elif RANGE_FINALIZER in finalizers:
            await self._set_finalizers(obj, [name for name in finalizers if name != RANGE_FINALIZER])

    async def _report(self, obj: Object, ready: Object) -> None:
        head = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": {"name": obj["metadata"]["name"]}}
        client = Client(self.catalog, self.user(), RANGE_MANAGER)
        await client.apply(_RANGES, head | {"status": {"conditions": [ready]}}, force=True, subresource="status")

    async def _set_finalizers(self, obj: Object, finalizers: list[str]) -> None:
        with unless_gone():
            await self.client.update(_RANGES, obj | {"metadata": obj["metadata"] | {"finalizers": finalizers}})

    def _is_needed(self, obj: Object) -> bool:
        """Whether a Service has an address that is in this range and in no other."""
        own = _networks(obj)
        others = [network for other in self._ranges.all() if other is not obj for network in _networks(other)]
        addresses = (
            parse_ip(held["metadata"]["name"])
            for held in self._addresses.all()
            if labels_of(held).get("ipaddress.kubernetes.io/managed-by") == "ipallocator.k8s.io"
        )
        return any(
            any(address in network for network in own) and not any(address in network for network in others)
            for address in addresses
            if address
        )
