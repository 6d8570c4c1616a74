"""An APIService for each built-in group version."""

from collections.abc import Iterator

from ..catalog.catalog import Catalog
from ..meta.objects import Object
from .placeholder import NOW

API_SERVICES = "apiservices.apiregistration.k8s.io"
AUTOMANAGED = "kube-aggregator.kubernetes.io/automanaged"
LOCAL = {"type": "Available", "status": "True", "reason": "Local", "message": "Local APIServices are always available"}

# By the first label of the group.
_GROUP_PRIORITIES = {
    "": 18000,
    "apps": 17800,
    "events": 17750,
    "authentication": 17700,
    "authorization": 17600,
    "autoscaling": 17500,
    "batch": 17400,
    "certificates": 17300,
    "networking": 17200,
    "policy": 17100,
    "rbac": 17000,
    "storage": 16800,
    "apiextensions": 16700,
    "admissionregistration": 16700,
    "scheduling": 16600,
    "coordination": 16500,
    "node": 16300,
    "discovery": 16200,
    "resource": 16200,
    "flowcontrol": 16100,
}
_CUSTOM_PRIORITY = 1000
_USUAL_VERSION_PRIORITY = 15
_VERSION_PRIORITIES = {
    "v1.": 1,
    "v2.autoscaling": 30,
    "v2beta1.autoscaling": 9,
    "v2beta2.autoscaling": 1,
    "v1.resource.k8s.io": 21,
    "v1beta1.resource.k8s.io": 9,
    "v1beta1.networking.k8s.io": 9,
    "v1beta1.storage.k8s.io": 9,
    "v1.flowcontrol.apiserver.k8s.io": 21,
}


def objects(*, catalog: Catalog) -> Iterator[Object]:
    for group in catalog.groups():
        for version in catalog.versions(group):
            is_builtin = any(resource.builtin for resource in catalog.resources(group, version))
            if is_builtin and (priority := _GROUP_PRIORITIES.get(group.partition(".")[0])):
                rank = _VERSION_PRIORITIES.get(f"{version}.{group}", _USUAL_VERSION_PRIORITY)
                status = {"conditions": [LOCAL | {"lastTransitionTime": NOW}]}
                yield _local_service(group, version, (priority, rank)) | {"status": status}


def _local_service(group: str, version: str, priorities: tuple[int, int]) -> Object:
    spec = {"group": group, "version": version, "groupPriorityMinimum": priorities[0], "versionPriority": priorities[1]}
    return {
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": f"{version}.{group}", "labels": {AUTOMANAGED: "onstart"}},
        "spec": spec,
    }


def group_priority(group: str) -> int:
    """Of a group that the API server serves itself."""
    is_builtin = "." not in group or group.endswith(".k8s.io")
    return _GROUP_PRIORITIES.get(group.partition(".")[0], _CUSTOM_PRIORITY) if is_builtin else _CUSTOM_PRIORITY
