#!/usr/bin/env python3
"""Show each workload controller's CPU time at one size and at ten times that. A ratio near 10 is linear."""

import argparse
import time

from kubesim import Cluster

NEW_IMAGE = {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "web:2"}]}}}}


def template(app: str = "web", **spec: object) -> dict:
    return {"metadata": {"labels": {"app": app}}, "spec": {"containers": [{"name": "main", "image": "web:1"}], **spec}}


def create(cluster: Cluster, version: str, kind: str, name: str = "web", **spec: object) -> None:
    cluster.create({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})


def workload(cluster: Cluster, kind: str, name: str = "web", **spec: object) -> None:
    create(cluster, "apps/v1", kind, name, selector={"matchLabels": {"app": name}}, template=template(name), **spec)


def roll(cluster: Cluster, kind: str, **spec: object) -> None:
    """It is made, and then its pods are replaced one at a time."""
    workload(cluster, kind, **spec)
    cluster.settle(timeout=600)
    cluster.patch(kind, "web", NEW_IMAGE)


def deployment(cluster: Cluster, size: int) -> None:
    roll(cluster, "Deployment", replicas=size, strategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})


def stateful_set(cluster: Cluster, size: int) -> None:
    roll(cluster, "StatefulSet", replicas=size)


def daemon_set(cluster: Cluster, size: int) -> None:
    roll(cluster, "DaemonSet")


def job(cluster: Cluster, size: int) -> None:
    create(cluster, "batch/v1", "Job", completions=size, template=template(restartPolicy="Never"))


def cron_job(cluster: Cluster, size: int) -> None:
    jobs = {"spec": {"template": template(restartPolicy="Never")}}
    create(cluster, "batch/v1", "CronJob", schedule="@hourly", successfulJobsHistoryLimit=size, jobTemplate=jobs)
    cluster.clock.advance(size * 3600)


def autoscalers(cluster: Cluster, size: int) -> None:
    for name in (f"web-{number}" for number in range(size)):
        workload(cluster, "Deployment", name)
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
        create(cluster, "autoscaling/v2", "HorizontalPodAutoscaler", name, scaleTargetRef=target, maxReplicas=2)


CASES = {case.__name__: case for case in (deployment, stateful_set, daemon_set, job, cron_job, autoscalers)}


def cpu_seconds(name: str, size: int) -> float:
    with Cluster(nodes=size if name == "daemon_set" else 3) as cluster:
        start = time.process_time()
        CASES[name](cluster, size)
        cluster.settle(timeout=600)
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"out of {', '.join(CASES)}")
    parser.add_argument("--size", type=int, default=100)
    options = parser.parse_args()
    print(f"| Case | {options.size:,}, s | {10 * options.size:,}, s | Ratio |\n|---|--:|--:|--:|")
    for name in options.cases or CASES:
        _, small, large = (cpu_seconds(name, size) for size in (1, options.size, 10 * options.size))  # 1 imports
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
