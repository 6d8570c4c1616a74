"""How long a Job waits after failures: 10 s, and twice as long after each further one, up to ten minutes."""

from collections.abc import Iterable

from ....registry.gocompat.times import parse_time
from ....registry.helpers.containers import is_sidecar
from ....registry.meta.objects import Object, condition_of, dig

_FIRST, _LONGEST = 10, 600


def finish_time(pod: Object) -> float:
    meta, status, ready = pod["metadata"], pod["status"], condition_of(pod, "Ready") or {}
    names = {container["name"] for container in pod["spec"].get("initContainers", ()) if is_sidecar(container)}
    sidecars = (found for found in status.get("initContainerStatuses", ()) if found["name"] in names)
    ends = [
        dig(found, "state", "terminated", "finishedAt") for found in (*status.get("containerStatuses", ()), *sidecars)
    ]
    if ends and all(ends):
        return max(map(parse_time, ends))
    if ready.get("status") == "False" and ready.get("lastTransitionTime"):
        return parse_time(ready["lastTransitionTime"])
    grace: int = meta.get("deletionGracePeriodSeconds", 0)
    return parse_time(meta.get("deletionTimestamp") or meta["creationTimestamp"]) - grace


def back_off_end(failures: int, last_failure: float) -> float:
    return last_failure + int(min(_FIRST * 2 ** min(failures - 1, 10), _LONGEST))


class BackOff:
    """The failures since a Job's last success. It outlasts the pods, since deleting one is a failure too."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._failures, self._last_failure = 0, 0.0

    @property
    def end(self) -> float:
        return back_off_end(self._failures, self._last_failure) if self._failures else 0

    def note(self, succeeded: Iterable[Object], failed: Iterable[Object]) -> None:
        successes, failures = self._new_ends(succeeded), self._new_ends(failed)
        if successes:
            self._failures, failures = 0, [end for end in failures if end > successes[-1]]
        if failures:
            self._failures += len(failures)
            self._last_failure = failures[-1]

    def _new_ends(self, pods: Iterable[Object]) -> list[float]:
        new = [pod for pod in pods if pod["metadata"]["uid"] not in self._seen]
        self._seen.update(pod["metadata"]["uid"] for pod in new)
        return sorted(map(finish_time, new))
