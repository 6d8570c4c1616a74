#!/usr/bin/env python3
"""Measure what recording a trace costs, and how long one of 10,000 revisions takes to write and to open."""

import argparse
import gc
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import kubesim

from measuring import DEPLOYMENTS, Connection, deployment
from support.browser import chromium

REVISIONS = 10_000


def requests(kube: kubesim.Cluster) -> None:
    connection = Connection(kube.kubeconfig)
    for number in range(150):
        connection.call("POST", DEPLOYMENTS, deployment(f"web-{number}"))
        connection.call("GET", f"{DEPLOYMENTS}/web-{number}")
        connection.call("PUT", f"{DEPLOYMENTS}/web-{number}", deployment(f"web-{number}", "web:2"))


def rollouts(kube: kubesim.Cluster, count: int = 8, first: int = 0) -> None:
    for name in (f"web-{number}" for number in range(first, first + count)):
        kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
        for image in ("web:1", "web:2"):
            kube.apply(deployment(name, image))
            kube.settle()


def cpu_seconds(work: Callable[[kubesim.Cluster], None], controllers: str, trace: bool) -> float:
    """Of the cluster's own thread, so that the client's share does not thin out the cost. Linux only."""
    gc.collect()
    with kubesim.Cluster(controllers=controllers, trace=trace) as kube:
        (thread,) = (thread for thread in threading.enumerate() if thread.name == "kubesim")
        clock = time.pthread_getcpuclockid(thread.ident)
        began = time.clock_gettime(clock)
        work(kube)
        return time.clock_gettime(clock) - began


def print_cost(work: Callable[[kubesim.Cluster], None], controllers: str, rounds: int) -> None:
    cpu_seconds(work, controllers, True)  # for the imports
    pairs = [[cpu_seconds(work, controllers, trace) for trace in (False, True)] for _ in range(rounds)]
    off, cost = statistics.median(off for off, _ in pairs), statistics.median(on / off - 1 for off, on in pairs)
    print(f"{work.__name__}: {1000 * off:.0f} ms of CPU, and recording adds {cost:.1%} (target: under 10%)", flush=True)


def write_large_trace(path: Path) -> None:
    def revision() -> int:
        return max(int(found["metadata"]["resourceVersion"]) for found in kube.list("deployments"))

    with kubesim.Cluster(trace=True, nodes=5) as kube:
        rollouts(kube, 1)
        start = revision()
        while (revisions := revision() - start) < REVISIONS:
            rollouts(kube, first=revisions + 1)
        began = time.perf_counter()
        kube.trace(path)
        seconds = time.perf_counter() - began
    print(f"{revisions:,} revisions of rollouts: {path.stat().st_size / 1e6:.1f} MB, written in {seconds:.2f} s")


def print_opening(path: Path) -> None:
    times = []
    with chromium() as browser:
        for _ in range(3):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            began = time.perf_counter()
            page.goto(path.as_uri(), timeout=0)
            page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
            times.append(time.perf_counter() - began)
            assert page.locator("#tree .row").count()
            page.close()
    print(f"opened and painted in {statistics.median(times):.2f} s (target: 2 s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="pairs of runs, without and with recording")
    parser.add_argument("--keep", type=Path, help="where to leave the large trace")
    arguments = parser.parse_args()
    print_cost(requests, "none", arguments.rounds)
    print_cost(rollouts, "all", arguments.rounds)
    with tempfile.TemporaryDirectory() as folder:
        path = (arguments.keep or Path(folder, "trace.html")).absolute()
        write_large_trace(path)
        print_opening(path)


if __name__ == "__main__":
    main()
