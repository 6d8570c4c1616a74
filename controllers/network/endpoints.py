"""Keeps the Endpoints of each Service that has a selector."""

import hashlib
from collections import defaultdict

import orjson

from ...registry.helpers.pod_conditions import is_ready
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, annotations_of, labels_of
from ...registry.rest.records import key_for
from ...storage.record import Change
from ..runtime.controller import unless_gone
from ..runtime.owners import is_leaving
from .backends import BackendPublisher, address_of, identity_of, inherited_labels, ports_of, stamped

_CAPACITY = 1000
_OVER_CAPACITY = "endpoints.kubernetes.io/over-capacity"
_READY, _NOT_READY = "addresses", "notReadyAddresses"


class EndpointsController(BackendPublisher):
    component = "endpoint-controller"

    def watch(self) -> None:
        super().watch()
        self.log.listen("endpoints", self._endpoints_changed)

    def _endpoints_changed(self, change: Change) -> None:
        if change.after is None and change.key in self.services.objects:
            self.enqueue(change.key)

    async def sync(self, key: str) -> None:
        if key not in self.services.objects and self.log.get("endpoints", key):
            with unless_gone():
                await self.client.delete("endpoints", *key.split("/"))
        await super().sync(key)

    async def publish(self, service: Object, pods: list[Object], stamp: dict[str, str]) -> None:
        labels = inherited_labels(service) | {"endpoints.kubernetes.io/managed-by": self.component}
        subsets = _subsets(service, pods)
        truncated = _truncate(subsets)
        record = self.log.get("endpoints", key_for(service))
        present = orjson.loads(record.data) if record else {"metadata": _identity(service)}
        annotations = dict(annotations_of(present))
        was_truncated = annotations.pop(_OVER_CAPACITY, None) is not None
        if (present.get("subsets", []), labels_of(present), was_truncated) == (subsets, labels, truncated):
            return
        annotations = stamped(annotations, stamp) | ({_OVER_CAPACITY: "truncated"} if truncated else {})
        wanted = {"metadata": present["metadata"] | {"labels": labels, "annotations": annotations}}
        write = self.client.update if record else self.client.create
        await write("endpoints", wanted | ({"subsets": subsets} if subsets else {}))

    def report(self, service: Object, error: ApiError) -> None:
        about, key = {"apiVersion": "v1", "kind": "Endpoints", "metadata": _identity(service)}, key_for(service)
        if self.log.get("endpoints", key):
            self.events.warning(about, "FailedToUpdateEndpoint", f"Failed to update endpoint {key}: {error}")
        else:
            self.events.warning(
                about, "FailedToCreateEndpoint", f"Failed to create endpoint for service {key}: {error}"
            )


def _identity(service: Object) -> Object:
    return {name: service["metadata"][name] for name in ("name", "namespace")}


def _subsets(service: Object, pods: list[Object]) -> list[Object]:
    """Ports that the same pods serve share a subset."""
    spec, lenient = service["spec"], service["spec"].get("publishNotReadyAddresses")
    backends = [
        (address, pod)
        for pod in pods
        if (lenient or not is_leaving(pod)) and (address := address_of(pod, spec["ipFamilies"][0]))
    ]
    backends.sort(key=lambda backend: (backend[0], backend[1]["metadata"]["uid"]))
    serving: dict[bytes, list[int]] = defaultdict(list)
    for index, (_, pod) in enumerate(backends):
        for port in ports_of(pod, service) if "ports" in spec else [None]:
            serving[orjson.dumps(port)].append(index)
    sharing: dict[tuple[int, ...], list[Object]] = defaultdict(list)
    for text, indexes in sorted(serving.items()):
        sharing[tuple(indexes)] += filter(None, [orjson.loads(text)])
    subsets = []
    for members, ports in sharing.items():
        subset = {"ports": sorted(ports, key=_port_hash)} if ports else {}
        for address, pod in map(backends.__getitem__, members):
            listed = subset.setdefault(_READY if lenient or is_ready(pod) else _NOT_READY, [])
            listed.append({"ip": address, **identity_of(pod, service)})
        subsets.append(subset)
    return sorted(subsets, key=_subset_hash) if len(subsets) > 1 else subsets


def _subset_hash(subset: Object) -> bytes:
    """The pods' uids go into it, so that a client can count on the order no more than on a real cluster."""
    return hashlib.md5(orjson.dumps(subset), usedforsecurity=False).digest()


def _port_hash(port: Object) -> bytes:
    """Ports are ordered by a digest of their struct, as Go prints it for debugging."""
    known = f"Name:(string){port.get('name', '')} Port:(int32){port['port']} Protocol:(v1.Protocol){port['protocol']}"
    printed = f"(v1.EndpointPort){{{known} AppProtocol:(*string){port.get('appProtocol', '<nil>')}}}"
    return hashlib.md5(printed.encode(), usedforsecurity=False).digest()


def _truncate(subsets: list[Object]) -> bool:
    """Cut down to the capacity, in proportion and ready addresses last. Returns whether any were dropped."""
    room, dropped = _CAPACITY, False
    for field in (_READY, _NOT_READY):
        total, allowed = sum(len(subset.get(field, ())) for subset in subsets), room
        dropped |= total > room
        for subset in subsets:
            if addresses := subset.pop(field, None):
                kept = addresses[: min(room, -(-len(addresses) * allowed // total))]
                room -= len(kept)
                subset.update({field: kept} if kept else {})
    subsets[:] = [subset for subset in subsets if _READY in subset or _NOT_READY in subset]
    return dropped
