"""Takes back a pod's DisruptionTarget condition if the deletion that it announced never comes."""

from ...registry.gocompat.times import parse_time
from ...registry.helpers.pod_conditions import has_finished, set_condition
from ...registry.meta.objects import Object, clone, condition_of
from ...registry.rest.records import key_for
from ..runtime.controller import Controller
from ..runtime.owners import is_leaving

_CONDITION = "DisruptionTarget"
_PATIENCE_SECONDS = 120


def _stale_at(pod: Object | None) -> float | None:
    if pod is None or is_leaving(pod) or has_finished(pod):
        return None
    condition = condition_of(pod, _CONDITION) or {}
    if condition.get("status") != "True" or condition.get("reason") == "TerminationByKubelet":
        return None
    since = condition.get("lastTransitionTime")
    return parse_time(since) + _PATIENCE_SECONDS if since else 0.0


class StaleDisruptionController(Controller[str]):
    component = "disruption-controller"

    def watch(self) -> None:
        self._pods = self.observe("pods", self._changed)

    def _changed(self, old: Object | None, new: Object | None) -> None:
        if new and _stale_at(new) is not None:
            self.enqueue(key_for(new))

    async def sync(self, key: str) -> None:
        moment = _stale_at(self._pods.objects.get(key))
        if moment is None:
            return
        if moment > self.clock.now():
            self.enqueue_at(key, moment)
            return
        pod = clone(self._pods.objects[key])
        set_condition(pod, self.clock.timestamp(), _CONDITION, "False")
        await self.client.update("pods", pod, "status")
