#!/usr/bin/env python3
"""Time a fresh cluster in a warm process beside the real server's start, and follow memory over many tests."""

import argparse
import os
import statistics
import time

import kubesim

from measuring import DEPLOYMENTS, Connection, deployment, megabytes
from reference import reference


def one_test() -> tuple[float, float, float]:
    """The milliseconds until the fixture has started, a client has its first answer, and the test is over."""
    began = time.perf_counter()
    with kubesim.Cluster() as kube, kube.as_default():
        started = time.perf_counter()
        client = Connection(kube.kubeconfig)
        client.call("GET", "/api/v1/namespaces/default")
        answered = time.perf_counter()
        kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}})
        client.call("POST", DEPLOYMENTS, deployment("web"))
        kube.settle()
        assert kube.get("deployment", "web")["status"]["readyReplicas"] == 2
    return 1000 * (started - began), 1000 * (answered - began), 1000 * (time.perf_counter() - began)


def real_start() -> float:
    with reference() as running:
        return 1000 * running.seconds_to_ready


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=1000)
    count = parser.parse_args().tests
    real, times = statistics.median(real_start() for _ in range(3)), []
    for done in range(1, count + 1):
        times.append(one_test())
        if done % max(count // 10, 1) == 0:
            print(f"after {done} tests: {megabytes([os.getpid()]):.0f} MB", flush=True)
    start, answer, whole = map(statistics.median, zip(*times, strict=True))
    print(f"real start {real:.0f} ms, fresh cluster {start:.1f} ms, ratio {real / start:.0f}")
    print(f"to the first answer over TLS, with the client's own set-up: {answer:.1f} ms, ratio {real / answer:.0f}")
    print(f"a whole test (start, roll out a Deployment, stop): {whole:.1f} ms")


if __name__ == "__main__":
    main()
