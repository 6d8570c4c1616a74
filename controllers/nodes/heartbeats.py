"""The Leases of the simulated nodes. They are made and renewed only for a reader, so an idle cluster stays idle."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any

import orjson

from ...registry.gocompat.times import format_microtime, parse_time
from ...registry.meta.errors import ApiError
from ...registry.meta.objects import Object, condition_of, dig
from ...registry.rest.backend import Backend
from ...registry.rest.client import Client
from ...registry.rest.informer import InformerFactory
from ...registry.rest.watch import Watch
from .placement import is_simulated

_LEASES, _NAMESPACE = "leases.coordination.k8s.io", "kube-node-lease"
_DURATION_SECONDS, _RENEWAL_SECONDS = 40, 10


class Heartbeats:
    def __init__(
        self,
        client: Client,
        cleanup: AsyncExitStack,
        *,
        backend: Backend,
        informer: InformerFactory,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self._client, self._log, self._clock, self._spawn = client, backend.log, backend.clock, spawn
        self._nodes = informer("nodes").objects
        self._watches: list[Watch] = []
        self._alarm: asyncio.TimerHandle | None = None
        cleanup.callback(self._stop)

    async def renew(self, name: str = "") -> None:
        """The Lease of one node, or of all."""
        for each in [name] if name else list(self._nodes):
            if (node := self._nodes.get(each)) and _sends_heartbeats(node):
                with suppress(ApiError):  # another reader came first, or admission refuses
                    await self._renew(node)

    def keep_renewing(self, watch: Watch) -> None:
        """By the wall clock, so that a jump of the cluster's costs one renewal and not all those on the way."""
        self._watches.append(watch)
        if self._alarm is None:
            self._beat()

    def _beat(self) -> None:
        self._watches, self._alarm = [watch for watch in self._watches if not watch.ended], None
        if self._watches:
            self._spawn(self.renew())
            self._alarm = asyncio.get_running_loop().call_later(_RENEWAL_SECONDS, self._beat)

    def _stop(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    async def _renew(self, node: Object) -> None:
        name, now = node["metadata"]["name"], self._clock.now()
        record = self._log.get(_LEASES, f"{_NAMESPACE}/{name}")
        lease = orjson.loads(record.data) if record else _new_lease(node)
        renewed = dig(lease, "spec", "renewTime")
        if not renewed or now - parse_time(renewed) >= _RENEWAL_SECONDS - 1:
            write = self._client.update if record else self._client.create
            await write(_LEASES, lease | {"spec": lease["spec"] | {"renewTime": format_microtime(now)}})


def _sends_heartbeats(node: Object) -> bool:
    """A kubelet that reports itself as not ready is still alive."""
    is_alive = dig(condition_of(node, "Ready"), "status") in ("True", "False")
    return is_alive and is_simulated(node)


def _new_lease(node: Object) -> Object:
    name = node["metadata"]["name"]
    owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"]}
    return {
        "metadata": {"name": name, "namespace": _NAMESPACE, "ownerReferences": [owner]},
        "spec": {"holderIdentity": name, "leaseDurationSeconds": _DURATION_SECONDS},
    }
