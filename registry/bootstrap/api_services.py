"""An APIService for each built-in group version, and what is said of those that name another server."""

from collections.abc import Iterator

from ..catalog.catalog import Catalog
from ..meta.errors import ApiError
from ..meta.objects import Object
from ..rest.informer import InformerFactory
from .placeholder import NOW

AUTOMANAGED = "kube-aggregator.kubernetes.io/automanaged"
LOCAL = {"type": "Available", "status": "True", "reason": "Local", "message": "Local APIServices are always available"}
NOT_PROXIED = {
    "type": "Available",
    "status": "False",
    "reason": "NotProxied",
    "message": "kubesim does not proxy to aggregated API servers",
}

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
_USUAL_VERSION_PRIORITY = 15
_VERSION_PRIORITIES = {
    "v1.": 1,
    "v2.autoscaling": 30,
    "v2beta1.autoscaling": 9,
    "v2beta2.autoscaling": 1,
    "v1.resource.k8s.io": 21,
    "v1.flowcontrol.apiserver.k8s.io": 21,
}


def objects(*, catalog: Catalog) -> Iterator[Object]:
    for group in catalog.groups():
        if priority := _GROUP_PRIORITIES.get(group.partition(".")[0]):
            for version in catalog.versions(group):
                rank = _VERSION_PRIORITIES.get(f"{version}.{group}", _USUAL_VERSION_PRIORITY)
                status = {"conditions": [LOCAL | {"lastTransitionTime": NOW}]}
                yield local_service(group, version, (priority, rank), "onstart") | {"status": status}


def local_service(group: str, version: str, priorities: tuple[int, int], managed: str) -> Object:
    spec = {"group": group, "version": version, "groupPriorityMinimum": priorities[0], "versionPriority": priorities[1]}
    return {
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": f"{version}.{group}", "labels": {AUTOMANAGED: managed}},
        "spec": spec,
    }


def refuse_if_aggregated(informer: InformerFactory, group: str, version: str) -> None:
    """For a path that nothing serves: says why, if an APIService claims it."""
    claimed = informer("apiservices.apiregistration.k8s.io").get("", f"{version}.{group}")
    if claimed and "service" in claimed["spec"]:
        raise ApiError(503, "ServiceUnavailable", f"{group}/{version}: {NOT_PROXIED['message']}")
