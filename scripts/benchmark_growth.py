#!/usr/bin/env python3
"""Show how kubesim holds up as it grows: with many objects, and with very many updates of one. Linux only."""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kubesim import Cluster

from harness import kubesim
from measuring import Connection, median_ms, megabytes

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
CLIENTS = 4


def create(api: Connection, name: str) -> None:
    api.call("POST", CONFIG_MAPS, {"metadata": {"name": name, "labels": {"id": name}}, "data": {"key": "x" * 200}})


def many_objects(sizes: list[int]) -> None:
    print("| Objects | Get, ms | Create, ms | List 1 by label, ms | Memory, MB |\n|--:|--:|--:|--:|--:|")
    with kubesim("--controllers", "none") as running, ThreadPoolExecutor(CLIENTS) as pool:

        def fill(numbers: range) -> None:
            connection = Connection(running.kubeconfig)
            for number in numbers:
                create(connection, f"n{number}")

        def row(size: int) -> str:
            api = Connection(running.kubeconfig)
            get = median_ms(500, lambda n: api.call("GET", f"{CONFIG_MAPS}/n{n}"))
            write = median_ms(500, lambda n: create(api, f"extra-{size}-{n}"))
            select = median_ms(500, lambda n: api.call("GET", f"{CONFIG_MAPS}?labelSelector=id%3Dn{n}"))
            return f"| {size:,} | {get:.2f} | {write:.2f} | {select:.2f} | {megabytes(running.pids):.0f} |"

        for stored, size in zip([0, *sizes], sizes, strict=False):
            list(pool.map(fill, (range(stored + client, size, CLIENTS) for client in range(CLIENTS))))
            print(row(size), flush=True)


def many_updates(count: int, folder: Path) -> None:
    print("| Updates | Memory, MB | Data file and WAL, MB |\n|--:|--:|--:|")
    with Cluster(controllers="none", data=folder / "data") as cluster:
        cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "busy"}})
        for done in range(1, count + 1):
            cluster.patch("configmaps", "busy", {"data": {"count": str(done)}})
            if done % max(count // 10, 1) == 0:
                size = sum(file.stat().st_size for file in folder.iterdir()) / 2**20
                print(f"| {done:,} | {megabytes([os.getpid()]):.0f} | {size:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["objects", "updates"])
    parser.add_argument("--updates", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.what == "objects":
        many_objects([10_000, 100_000])
    else:
        with tempfile.TemporaryDirectory() as folder:
            many_updates(arguments.updates, Path(folder))


if __name__ == "__main__":
    main()
