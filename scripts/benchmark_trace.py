#!/usr/bin/env python3
"""Measure what recording a trace costs, and how long one of 10,000 revisions takes to write and to open."""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection as Pipe
from pathlib import Path

import kubesim

from measuring import DEPLOYMENTS, Connection, deployment
from support.browser import chromium

REVISIONS = 10_000
Work = Callable[[kubesim.Cluster, Connection, str], None]


def requests(kube: kubesim.Cluster, connection: Connection, name: str) -> None:
    connection.call("POST", DEPLOYMENTS, deployment(name))
    connection.call("GET", f"{DEPLOYMENTS}/{name}")
    connection.call("PUT", f"{DEPLOYMENTS}/{name}", deployment(name, "web:2"))


def rollouts(kube: kubesim.Cluster, connection: Connection, name: str) -> None:
    kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
    for method, path, image in (("POST", DEPLOYMENTS, "web:1"), ("PUT", f"{DEPLOYMENTS}/{name}", "web:2")):
        connection.call(method, path, deployment(name, image))
        kube.settle()


def take_turns(pipe: Pipe, work: Work, options: dict[str, object]) -> None:
    """Answers with the CPU time of the cluster's thread, which the client's would thin out. Linux only."""
    with kubesim.Cluster(**options) as kube:
        connection, clock = Connection(kube.kubeconfig), time.pthread_getcpuclockid(kube._thread._thread.ident)
        while name := pipe.recv():
            began = time.clock_gettime(clock)
            work(kube, connection, name)
            pipe.send(time.clock_gettime(clock) - began)


@contextmanager
def meter(work: Work, **options: object) -> Iterator[Callable[[str], float]]:
    """A cluster in a process of its own. In a shared one, it would pay by chance for collecting the other's garbage."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=take_turns, args=(theirs, work, options), daemon=True)
    process.start()
    theirs.close()

    def run(name: str) -> float:
        ours.send(name)
        return ours.recv()

    yield run
    ours.send("")
    process.join()


def print_cost(work: Work, count: int, **options: object) -> None:
    """Two clusters take turns, so that the machine's moods touch both alike. The first turns pay for imports."""
    with meter(work, **options) as plain, meter(work, trace=True, **options) as recording:
        seconds: dict[Callable[[str], float], list[float]] = {plain: [], recording: []}
        for turn in range(count + 2):
            for run in seconds if turn % 2 else reversed(seconds):
                seconds[run].append(run(f"web-{turn}"))
    off, on = (turns[2:] for turns in seconds.values())
    typical = statistics.median(second / first - 1 for first, second in zip(off, on, strict=True))
    print(
        f"{work.__name__}: {sum(off):.2f} s of CPU; recording adds {sum(on) / sum(off) - 1:.1%} in all, "
        f"and {typical:.1%} to the median turn (target: under 10%)",
        flush=True,
    )


def write_large_trace(path: Path) -> None:
    with kubesim.Cluster(trace=True, nodes=5) as kube:
        connection, revisions = Connection(kube.kubeconfig), 0
        start = int(kube.list("nodes")[-1]["metadata"]["resourceVersion"])
        while revisions < REVISIONS:
            rollouts(kube, connection, name := f"web-{revisions}")
            revisions = int(kube.get("deployment", name)["metadata"]["resourceVersion"]) - start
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
    parser.add_argument("--keep", type=Path, help="where to leave the large trace")
    arguments = parser.parse_args()
    print_cost(requests, 1000, controllers="none")
    print_cost(rollouts, 80, nodes=2)
    with tempfile.TemporaryDirectory() as folder:
        path = (arguments.keep or Path(folder, "trace.html")).absolute()
        write_large_trace(path)
        print_opening(path)


if __name__ == "__main__":
    main()
