"""Deletes a signing request an hour after it was answered, and a day after it was made if nobody has looked at it."""

import math
from collections.abc import Iterator

from ...registry.gocompat.times import parse_time
from ...registry.meta.objects import Object
from ..runtime.controller import Controller
from ..runtime.owners import is_leaving
from .requests import REQUESTS

_ANSWERED_SECONDS, _PENDING_SECONDS = 3600, 24 * 3600


class Cleaner(Controller[str]):
    component = "certificate-controller"

    def watch(self) -> None:
        self._requests = self.follow(REQUESTS)

    async def sync(self, key: str) -> None:
        obj = self._requests.objects.get(key)
        if obj is None or is_leaving(obj):
            return
        due = min(_deadlines(obj), default=math.inf)
        if due <= self.clock.now():
            await self.delete(REQUESTS, obj)
        elif due < math.inf:
            self.enqueue_at(key, due)


def _deadlines(obj: Object) -> Iterator[float]:
    conditions, certificate = obj["status"].get("conditions", ()), obj["status"].get("certificate")
    if not conditions:
        yield parse_time(obj["metadata"]["creationTimestamp"]) + _PENDING_SECONDS
    for condition in conditions:
        is_issued = condition["type"] == "Approved" and certificate
        if (is_issued or condition["type"] in ("Denied", "Failed")) and condition.get("lastUpdateTime"):
            yield parse_time(condition["lastUpdateTime"]) + _ANSWERED_SECONDS
