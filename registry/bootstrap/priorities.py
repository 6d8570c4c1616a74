"""The priority classes of the system's own pods."""

from collections.abc import Iterator

from ..meta.objects import Object

SYSTEM_PRIORITIES = {"system-node-critical": 2_000_001_000, "system-cluster-critical": 2_000_000_000}
_PURPOSES = (
    "must not be moved from their current node",
    "must run in the cluster, but can be moved to another node if necessary",
)


def objects() -> Iterator[Object]:
    for (name, value), purpose in zip(SYSTEM_PRIORITIES.items(), _PURPOSES, strict=True):
        yield {
            "apiVersion": "scheduling.k8s.io/v1",
            "kind": "PriorityClass",
            "metadata": {"name": name, "generation": 1},
            "value": value,
            "description": f"Used for system critical pods that {purpose}.",
            "preemptionPolicy": "PreemptLowerPriority",
        }
