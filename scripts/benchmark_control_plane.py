#!/usr/bin/env python3
"""The CPU time of the scheduler and of the volume, network and housekeeping controllers, at two sizes."""

import argparse
import time
from collections.abc import Callable
from typing import Any

from kubesim import Cluster

Object = dict[str, Any]
ROOM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
HOST = "kubernetes.io/hostname"


def manifest(kind: str, name: str, api: str = "v1", labels: Object | None = None, **spec: object) -> Object:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "labels": labels}, "spec": spec}


def pod(name: str, app: str = "web", cpu: str = "1m", **spec: object) -> Object:
    container = {"name": "main", "image": "web", "resources": {"requests": {"cpu": cpu}}}
    return manifest("Pod", name, labels={"app": app, "name": name}, containers=[container], **spec)


def service(app: str) -> Object:
    return manifest("Service", app, selector={"app": app}, ports=[{"port": 80}])


def budget(app: str) -> Object:
    return manifest("PodDisruptionBudget", app, "policy/v1", selector={"matchLabels": {"app": app}}, minAvailable=1)


def volume(name: str) -> Object:
    return manifest(
        "PersistentVolume", name, accessModes=["ReadWriteOnce"], capacity={"storage": "1Gi"}, hostPath={"path": "/a"}
    )


def spread(kube: Cluster, names: list[str]) -> None:
    rule = {
        "maxSkew": 1,
        "topologyKey": HOST,
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": "web"}},
    }
    kube.apply([pod(name, topologySpreadConstraints=[rule]) for name in names])


def anti_affinity(kube: Cluster, names: list[str]) -> None:
    for name in names:
        terms = [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": name}}}]
        kube.create(
            pod(name, name, affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}})
        )


def queued_pods(kube: Cluster, names: list[str]) -> None:
    spec = pod("any", cpu="30", restartPolicy="Never")["spec"]
    kube.create(
        manifest("Job", "all", "batch/v1", completions=len(names), parallelism=len(names), template={"spec": spec})
    )


def one_service(kube: Cluster, names: list[str]) -> None:
    kube.apply([service("web"), budget("web"), *map(pod, names)])


def many_services(kube: Cluster, names: list[str]) -> None:
    kube.apply([obj for name in names for obj in (service(name), budget(name), pod(name, name))])


def static_volumes(kube: Cluster, names: list[str]) -> None:
    for obj in (
        *(manifest("PersistentVolumeClaim", name, storageClassName="", **ROOM) for name in names),
        *map(volume, names),
    ):
        kube.create(obj)


def provisioned_volumes(kube: Cluster, names: list[str]) -> None:
    for name in names:
        kube.create(manifest("PersistentVolumeClaim", name, **ROOM))
        kube.create(pod(name, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}]))


def quota_and_namespace(kube: Cluster, names: list[str]) -> None:
    kube.create(manifest("Namespace", "full"))
    kube.apply([manifest("ResourceQuota", "all", hard={"pods": "1M"}), *map(pod, names)], namespace="full")
    kube.settle()
    kube.delete("namespace", "full")


def namespaces(kube: Cluster, names: list[str]) -> None:
    kube.apply([manifest("Namespace", name) for name in names])
    for name in names:
        kube.delete("namespace", name)


def garbage(kube: Cluster, names: list[str]) -> None:
    owner = kube.create(service("web"))
    reference = {"apiVersion": "v1", "kind": "Service", "name": "web", "uid": owner["metadata"]["uid"]}
    for obj in map(pod, names):
        kube.create(obj | {"metadata": obj["metadata"] | {"ownerReferences": [reference]}})
    kube.delete("service", "web")


def aggregated_roles(kube: Cluster, names: list[str]) -> None:
    for name in names:
        meta = {"name": name, "labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}
        rules = [{"apiGroups": [name], "resources": ["*"], "verbs": ["get"]}]
        kube.create(
            {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": meta, "rules": rules}
        )


def failed_node(kube: Cluster, names: list[str]) -> None:
    kube.apply([pod(name, nodeName="node-0") for name in names])
    kube.patch(
        "node", "node-0", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}, subresource="status"
    )
    kube.clock.advance(301)
    kube.delete("node", "node-0")


Load = Callable[[Cluster, list[str]], None]
LOADS: list[Load] = [
    *(spread, anti_affinity, queued_pods, one_service, many_services, static_volumes, provisioned_volumes),
    *(quota_and_namespace, namespaces, garbage, aggregated_roles, failed_node),
]


def cpu_seconds(load: Load, size: int) -> float:
    with Cluster(nodes=3) as kube:
        start = time.process_time()
        load(kube, [f"n{number}" for number in range(size)])
        kube.settle(timeout=600)
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", help="by default all")
    parser.add_argument("--size", type=int, default=100, help="the smaller one")
    arguments = parser.parse_args()
    print(f"| Load | {arguments.size}, s | {10 * arguments.size}, s | Ratio |\n|---|--:|--:|--:|")
    for load in LOADS:
        if load.__name__ in arguments.loads or not arguments.loads:
            _, small, large = (cpu_seconds(load, size) for size in (3, arguments.size, 10 * arguments.size))
            print(f"| {load.__name__} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
