"""Copies the Endpoints that a user keeps for a Service without a selector into EndpointSlices."""

from collections.abc import Iterator
from itertools import islice

import orjson

from ...registry.meta.objects import Object, annotations_of, labels_of
from ..runtime.controller import Controller
from .backends import TRIGGER_TIME, classify
from .slices import Group, Layout, SliceWriter

_CAPACITY = 1000  # of a subset, and of a slice
_NOT_COPIED = (TRIGGER_TIME, "kubectl.kubernetes.io/last-applied-configuration")


class MirroringController(Controller[str]):
    component = "endpoint-slice-mirroring-controller"

    def watch(self) -> None:
        self._services = self.follow("services")
        self._slices = SliceWriter(self, "endpointslicemirroring-controller.k8s.io", _CAPACITY)
        self.log.listen("endpoints", lambda change: self.enqueue(change.key))

    async def sync(self, key: str) -> None:
        service, record = self._services.objects.get(key), self.log.get("endpoints", key)
        endpoints = orjson.loads(record.data) if record and service and not service["spec"].get("selector") else None
        if endpoints is None or _is_exempt(endpoints):
            await self._slices.clear(key)
            return
        annotations = {name: text for name, text in annotations_of(endpoints).items() if name not in _NOT_COPIED}
        layout = Layout(endpoints, labels_of(endpoints), annotations)
        for subset in endpoints.get("subsets", ()):
            for family, endpoint in islice(_endpoints(subset), _CAPACITY):
                layout.groups.setdefault(Group.of(family, subset.get("ports")), []).append(endpoint)
        if skipped := sum(max(_count(subset) - _CAPACITY, 0) for subset in endpoints.get("subsets", ())):
            limit = f"A max of {_CAPACITY} addresses can be mirrored to EndpointSlices per Endpoints subset"
            self.events.warning(endpoints, "TooManyAddressesToMirror", f"{limit}. {skipped} addresses were skipped")
        await self._slices.write(layout)


def _count(subset: Object) -> int:
    return len(subset.get("addresses", ())) + len(subset.get("notReadyAddresses", ()))


def _is_exempt(endpoints: Object) -> bool:
    is_lock = "control-plane.alpha.kubernetes.io/leader" in annotations_of(endpoints)
    return is_lock or labels_of(endpoints).get("endpointslice.kubernetes.io/skip-mirror") == "true"


def _endpoints(subset: Object) -> Iterator[tuple[str, Object]]:
    for field, ready in (("addresses", True), ("notReadyAddresses", False)):
        for address in subset.get(field, ()):
            family, ip = classify(address["ip"])
            described = {name: value for name, value in address.items() if name != "ip"}
            yield family, {"addresses": [ip], "conditions": {"ready": ready}, **described}
