"""As much of a pod's logs as a trace holds."""

from ...registry.kinds.core.container_logs import PodLogs
from .journal import Log

KEPT_PODS = 500
_KEPT_LINES = 1000
_KEPT_BYTES = 64 * 2**10


def logs_of(pod_logs: PodLogs, uid: str) -> list[Log]:
    logs = []
    for container, number, run in pod_logs.runs_of(uid):
        text = run.tail(_KEPT_LINES, _KEPT_BYTES)
        shortened = text != run.tail(_KEPT_LINES + 1, _KEPT_BYTES + 1)
        if shortened:  # half a line may begin with half a secret, which would not be recognised
            text = text.partition("\n")[2]
        if text or shortened:
            logs.append(Log(container, number, text, shortened))
    return logs
