#!/usr/bin/env python3
"""Time a Deployment until all its replicas are Ready, on kubesim and on the real control plane.

The real one is timed with its default client rate limits and with them lifted. Its pods are run by a stand-in for the
kubelet that answers each at once. Then kubesim is timed with ten times the replicas, and its idle CPU is measured.
"""

import argparse
import contextlib
import json
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import harness
from measuring import DEPLOYMENTS, Connection
from parity.client import PATCH_TYPES, Api
from parity.kubelet import NODE, next_status, register
from reference import Running, reference
from support.objects import deployment

PODS = "/api/v1/namespaces/default/pods"
PODS_PER_NODE = 1000
IDLE_SECONDS, WARM_UP_SECONDS, POLL_SECONDS, PATIENCE = 10, 10, 0.05, 600
SPEED_UP, GROWTH, IDLE_PERCENT = 4, 12, 1


def seconds_to_ready(running: Running, replicas: int, meanwhile: Callable[[], None] = lambda: None) -> float:
    connection, began = Connection(running.kubeconfig), time.perf_counter()
    connection.call("POST", DEPLOYMENTS, deployment("web", replicas))
    while (status := json.loads(connection.call("GET", f"{DEPLOYMENTS}/web"))["status"]).get(
        "readyReplicas"
    ) != replicas:
        if time.perf_counter() > began + PATIENCE:
            raise SystemExit(f"the rollout did not finish: {status}")
        meanwhile()
        time.sleep(POLL_SECONDS)
    return time.perf_counter() - began


@contextlib.contextmanager
def stand_in_kubelet(kubeconfig: Path) -> Iterator[Callable[[], None]]:
    """Yields a function that starts the pods that wait. It polls, since the real server ends a watch that lags."""
    own, waiting = (
        threading.local(),
        f"{PODS}?resourceVersion=0&fieldSelector=spec.nodeName={NODE},status.phase=Pending",
    )

    def call(*request: Any) -> Any:
        if not hasattr(own, "connection"):
            own.connection = Connection(kubeconfig)
        return own.connection.call(*request)

    def start(pod: dict) -> None:
        call(
            "PATCH", f"{PODS}/{pod['metadata']['name']}/status", {"status": next_status(pod)}, PATCH_TYPES["strategic"]
        )

    def start_all() -> None:
        list(pool.map(start, json.loads(call("GET", waiting))["items"]))

    with ThreadPoolExecutor(8) as pool:
        yield start_all


def time_real(replicas: int, *, unthrottled: bool) -> float:
    with reference(controllers=True, watch_cache=True, unthrottled=unthrottled) as running:
        api = Api(harness.server_at(running.kubeconfig), "kubelet")
        register(api)
        api.until(lambda: api.get("/api/v1/namespaces/default/serviceaccounts/default").code == 200, 90)
        time.sleep(WARM_UP_SECONDS)  # the controllers start one by one, and have caches to fill
        with stand_in_kubelet(running.kubeconfig) as start_pods:
            return seconds_to_ready(running, replicas, start_pods)


@contextlib.contextmanager
def simulated(replicas: int) -> Iterator[Running]:
    with harness.kubesim("--nodes", str(math.ceil(replicas / PODS_PER_NODE))) as running:
        yield running


def cpu_seconds(pid: int) -> float:
    """Linux only."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def idle_percent(running: Running) -> float:
    Connection(running.kubeconfig, PATIENCE).call("POST", "/kubesim/settle", {})
    before = cpu_seconds(running.pids[0])
    time.sleep(IDLE_SECONDS)
    return 100 * (cpu_seconds(running.pids[0]) - before) / IDLE_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replicas", type=int, default=1000, choices=range(1, PODS_PER_NODE + 1), metavar="1..1000")
    replicas = parser.parse_args().replicas
    with simulated(replicas) as running:
        ours, idle = seconds_to_ready(running, replicas), idle_percent(running)
    print(f"{f'{replicas:,} replicas Ready':<34}{'seconds':>8}{'ratio':>8}\n{'kubesim':<34}{ours:>8.1f}", flush=True)
    real = {}
    for label, unthrottled in (("real", False), ("real, rate limits lifted", True)):
        real[unthrottled] = time_real(replicas, unthrottled=unthrottled)
        print(f"{label:<34}{real[unthrottled]:>8.1f}{real[unthrottled] / ours:>7.1f}x", flush=True)
    with simulated(10 * replicas) as running:
        tenfold = seconds_to_ready(running, 10 * replicas)
    print(f"{f'kubesim, {10 * replicas:,} replicas':<34}{tenfold:>8.1f}{tenfold / ours:>7.1f}x")
    print(f"kubesim at rest with {replicas:,} pods uses {idle:.1f}% of a core")
    targets = {
        f"{SPEED_UP} times sooner than the real control plane without rate limits": real[True] >= SPEED_UP * ours,
        f"ten times the replicas in at most {GROWTH} times as long": tenfold <= GROWTH * ours,
        f"under {IDLE_PERCENT}% of a core at rest": idle < IDLE_PERCENT,
    }
    if missed := [target for target, is_met in targets.items() if not is_met]:
        raise SystemExit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
