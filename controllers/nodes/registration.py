"""The `RegisteredNode` Events of the nodes that a cluster starts with. They are made for a reader, as Leases are."""

from contextlib import suppress

from ...registry.gocompat.times import parse_time
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object
from ...registry.rest.backend import Backend
from ...registry.rest.client import Client
from ...registry.rest.event_expiry import EVENT_LIFETIME_SECONDS
from ...registry.rest.informer import InformerFactory
from ...registry.rest.records import key_for
from ..runtime.selection import select
from .lifecycle import REGISTERED, NodeLifecycle, registered
from .placement import is_simulated

_NAMESPACE = "default"


async def record_registrations(client: Client, backend: Backend, informer: InformerFactory) -> None:
    records = select(backend.log, "events", _NAMESPACE)
    known = {each.fields.get("involvedObject.uid") for each in records if each.fields.get("reason") == REGISTERED}
    for node in list(informer("nodes").all()):
        age = backend.clock.now() - parse_time(node["metadata"]["creationTimestamp"])
        if is_simulated(node) and age < EVENT_LIFETIME_SECONDS and node["metadata"]["uid"] not in known:
            with suppress(ApiError):  # another reader came first, or admission refuses
                await client.create("events", _event_for(node))


def _event_for(node: Object) -> Object:
    name, created = key_for(node), node["metadata"]["creationTimestamp"]
    return {
        "metadata": {"name": f"{name}.{int(parse_time(created)) * 10**9:x}", "namespace": _NAMESPACE},
        "involvedObject": {"apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"]},
        "type": "Normal",
        "reason": REGISTERED,
        "message": registered(name),
        "source": {"component": NodeLifecycle.component},
        "reportingComponent": NodeLifecycle.component,
        "firstTimestamp": created,
        "lastTimestamp": created,
        "count": 1,
    }
