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
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
from measuring import DEPLOYMENTS, Connection
from parity.client import PATCH_TYPES, Api
from parity.kubelet import NODE, next_status, register
from reference import Running, reference
from support.objects import deployment

PODS = "/api/v1/namespaces/default/pods"
PODS_PER_NODE = 1000
IDLE_SECONDS = 10
SPEED_UP, GROWTH, IDLE_PERCENT = 5, 12, 1


def changes(kubeconfig: Path, path: str, selector: str) -> Iterator[dict]:
    """The objects that are added or changed from now on."""
    connection = Connection(kubeconfig)
    since = json.loads(connection.call("GET", path))["metadata"]["resourceVersion"]
    stream = connection.open("GET", f"{path}?watch=true&resourceVersion={since}&fieldSelector={selector}")
    return (event["object"] for event in map(json.loads, stream) if event["type"] != "DELETED")


def seconds_to_ready(running: Running, replicas: int) -> float:
    states = changes(running.kubeconfig, DEPLOYMENTS, "metadata.name=web")
    began = time.perf_counter()
    Connection(running.kubeconfig).call("POST", DEPLOYMENTS, deployment("web", replicas))
    if not any(state["status"].get("readyReplicas") == replicas for state in states):
        raise SystemExit("the watch ended before the rollout did")
    return time.perf_counter() - began


def run_pods(kubeconfig: Path, pods: Iterator[dict]) -> None:
    own = threading.local()

    def connect() -> None:
        own.connection = Connection(kubeconfig)

    def start(pod: dict) -> None:
        path = f"{PODS}/{pod['metadata']['name']}/status"
        own.connection.call("PATCH", path, {"status": next_status(pod)}, PATCH_TYPES["strategic"])

    with ThreadPoolExecutor(8, initializer=connect) as pool, contextlib.suppress(OSError):
        for pod in pods:
            pool.submit(start, pod)


def time_real(replicas: int, *, unthrottled: bool) -> float:
    with reference(controllers=True, watch_cache=True, unthrottled=unthrottled) as running:
        api = Api(harness.server_at(running.kubeconfig), "kubelet")
        register(api)
        api.until(lambda: api.get("/api/v1/namespaces/default/serviceaccounts/default").code == 200, 90)
        seconds_to_warm_up = 10  # the controllers start one by one, and have caches to fill
        time.sleep(seconds_to_warm_up)
        pods = changes(running.kubeconfig, PODS, f"spec.nodeName={NODE},status.phase=Pending")
        threading.Thread(target=run_pods, args=(running.kubeconfig, pods), daemon=True).start()
        return seconds_to_ready(running, replicas)


@contextlib.contextmanager
def simulated(replicas: int) -> Iterator[Running]:
    with harness.kubesim("--nodes", str(math.ceil(replicas / PODS_PER_NODE))) as running:
        yield running


def cpu_seconds(pid: int) -> float:
    """Linux only."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def idle_percent(running: Running) -> float:
    Connection(running.kubeconfig).call("POST", "/kubesim/settle", {})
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
        f"{SPEED_UP} times sooner than the real control plane": real[False] >= SPEED_UP * ours,
        f"ten times the replicas in at most {GROWTH} times as long": tenfold <= GROWTH * ours,
        f"under {IDLE_PERCENT}% of a core at rest": idle < IDLE_PERCENT,
    }
    if missed := [target for target, is_met in targets.items() if not is_met]:
        raise SystemExit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
