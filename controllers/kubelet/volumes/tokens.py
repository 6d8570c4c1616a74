"""A pod's service account tokens. Like all credentials, they age by the wall clock."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from ....registry.meta.errors import ApiError
from ....registry.meta.objects import Object
from ....registry.meta.tasks import Spawn
from ....registry.rest.client import Client

_RENEW_AT = 0.8  # of a token's life
_LONGEST_USE = 24 * 3600
_RETRY_SECONDS = 60


class Wanted(NamedTuple):
    """By default, the token that every pod mounts."""

    audience: str = ""
    seconds: int = 3607

    @classmethod
    def of(cls, projection: Object) -> "Wanted":
        return cls(projection.get("audience", ""), projection["expirationSeconds"])


class PodTokens:
    def __init__(self, pod: Object, client: Client, spawn: Spawn, renewed: Callable[[], None]) -> None:
        self.held: dict[Wanted, str] = {}
        self._pod, self._client, self._spawn, self._renewed = pod, client, spawn, renewed
        self._timers: dict[Wanted, asyncio.TimerHandle] = {}

    async def obtain(self, wanted: Wanted) -> None:
        """Raises ApiError."""
        if wanted not in self.held:
            await self._request(wanted)

    def close(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()

    async def _request(self, wanted: Wanted) -> None:
        meta = self._pod["metadata"]
        bound = {"apiVersion": "v1", "kind": "Pod", "name": meta["name"], "uid": meta["uid"]}
        audiences = [wanted.audience] if wanted.audience else []
        request = {
            "metadata": {
                "namespace": meta["namespace"],
                "name": self._pod["spec"].get("serviceAccountName", "default"),
            },
            "spec": {"audiences": audiences, "expirationSeconds": wanted.seconds, "boundObjectRef": bound},
        }
        self.held[wanted] = (await self._client.create("serviceaccounts", request, "token"))["status"]["token"]
        self._renew_after(wanted, min(wanted.seconds * _RENEW_AT, _LONGEST_USE))

    def _renew_after(self, wanted: Wanted, seconds: float) -> None:
        if wanted in self._timers:
            self._timers[wanted].cancel()
        self._timers[wanted] = asyncio.get_running_loop().call_later(seconds, lambda: self._spawn(self._renew(wanted)))

    async def _renew(self, wanted: Wanted) -> None:
        try:
            await self._request(wanted)
        except ApiError:
            if self._timers:
                self._renew_after(wanted, _RETRY_SECONDS)
        else:
            self._renewed()
