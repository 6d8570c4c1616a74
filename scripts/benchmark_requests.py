#!/usr/bin/env python3
"""Time kubesim beside the real kube-apiserver and etcd, with the same client, in one run. Linux only.

Both keep their data in memory and run no controllers. Rounds alternate between them, and a figure is that of the median
round. Exits 1 if a ratio is short of its target.
"""

import argparse
import contextlib
import json
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import yaml

from harness import kubesim
from measuring import DEPLOYMENTS, Connection, Refused, deployment, median_ms, megabytes
from parity.client import PATCH_TYPES, TABLE
from protobuf_body import CONTENT_TYPE, protobuf_body
from reference import Running, reference

Row = tuple[str, float | None, float]  # what was measured, the least ratio that is wanted, and the figure
CACHED_LIST = f"{DEPLOYMENTS}?resourceVersion=0"  # the real server's fastest way to list
RULES = [
    {"rule": "self.min <= self.max", "message": "min is above max"},
    {"rule": "self.hosts.all(host, host.matches('^[a-z0-9.-]+$'))"},
    {"rule": "quantity(self.memory).isLessThan(quantity('64Gi'))"},
]


def parallel_creates(running: Running) -> float:
    def client(worker: int) -> None:
        connection = Connection(running.kubeconfig)
        for number in range(200):
            connection.call("POST", DEPLOYMENTS, deployment(f"bulk-{worker}-{number}"))

    with ThreadPoolExecutor(8) as pool:
        return median_ms(1, lambda _: list(pool.map(client, range(8)))) / 1600


def fan_out(running: Running, api: Connection) -> float:
    path = "/api/v1/namespaces/default/configmaps"
    watch = f"{path}?watch=true&resourceVersion={json.loads(api.call('GET', path))['metadata']['resourceVersion']}"
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(Connection(running.kubeconfig).open("GET", watch)) for _ in range(50)]

        def write(number: int) -> None:
            api.call("POST", path, {"metadata": {"name": f"seen-{number}"}, "data": {"key": "value"}})
            if not all(f'"seen-{number}"'.encode() in stream.readline() for stream in streams):
                sys.exit("a watcher missed an event")

        return median_ms(100, write)


def create_thing(api: Connection, group: str, name: str) -> None:
    spec = {"min": 1, "max": 3, "hosts": ["a.example.com", "b.example.com"], "memory": "1Gi"}
    thing = {"apiVersion": f"{group}/v1", "kind": "Thing", "metadata": {"name": name}, "spec": spec}
    api.call("POST", f"/apis/{group}/v1/things", thing)


def define_and_use(api: Connection, group: str, rules: list[dict[str, str]]) -> None:
    text, number = {"type": "string", "maxLength": 63}, {"type": "integer"}
    fields = {"min": number, "max": number, "memory": text, "hosts": {"type": "array", "items": text, "maxItems": 16}}
    root = {
        "type": "object",
        "properties": {"spec": {"type": "object", "properties": fields, "x-kubernetes-validations": rules}},
    }
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    spec = {"group": group, "scope": "Cluster", "names": {"plural": "things", "kind": "Thing"}, "versions": [version]}
    definition = {"metadata": {"name": f"things.{group}"}, "spec": spec}
    api.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    for _ in range(2000):
        with contextlib.suppress(Refused):
            return create_thing(api, group, "first")
        time.sleep(0.005)
    sys.exit("the custom resource was never served")


def measure(running: Running) -> Iterator[Row]:
    api = Connection(running.kubeconfig)

    def timed(count: int, method: str, path: str, bodies: list | None = None, **forms: str) -> float:
        return median_ms(count, lambda n: api.call(method, path.replace("{n}", str(n)), bodies and bodies[n], **forms))

    def webs(image: str, prefix: str = "web") -> list[dict]:
        return [deployment(f"{prefix}-{n}", image) for n in range(400)]

    yield "start to ready, ms", 7, 1000 * running.seconds_to_ready
    yield "memory when idle, MB", 4.5, megabytes(running.pids)
    first = timed(1, "POST", f"{DEPLOYMENTS.replace('default', 'kube-public')}", webs("web:1"))
    yield "start to first Deployment, ms", None, 1000 * running.seconds_to_ready + first
    one, image = f"{DEPLOYMENTS}/web-{{n}}", {"template": {"spec": {"containers": [{"name": "web", "image": "web:3"}]}}}
    yield "create Deployment, ms", 3, timed(400, "POST", DEPLOYMENTS, webs("web:1"))
    yield "get, ms", 4, timed(400, "GET", one)
    applied = timed(400, "PATCH", f"{one}?fieldManager=ci&force=true", webs("web:2"), content_type=PATCH_TYPES["apply"])
    yield "server-side apply, ms", 3.5, applied
    patched = timed(400, "PATCH", one, [{"spec": image}] * 400, content_type=PATCH_TYPES["strategic"])
    yield "strategic patch, ms", 3.5, patched
    yield "create, 8 clients, ms", 2, parallel_creates(running)
    if len(json.loads(api.call("GET", DEPLOYMENTS))["items"]) != 2000:
        sys.exit("the list does not hold the 2,000 Deployments that were created")
    yield "list 2,000, ms", 10, timed(5, "GET", CACHED_LIST)
    yield "list 1 of 2,000 by label, ms", 2, timed(50, "GET", f"{CACHED_LIST}&labelSelector=app%3Dweb-{{n}}")
    yield "list 2,000 as a Table, first time, ms", None, timed(1, "GET", CACHED_LIST, accept=TABLE["Accept"])
    yield "list 2,000 as a Table, ms", 2, timed(5, "GET", CACHED_LIST, accept=TABLE["Accept"])
    yield "get as a Table, ms", None, timed(400, "GET", one, accept=TABLE["Accept"])
    yield "write seen by 50 watchers, ms", 2.5, fan_out(running, api)
    yield "new CRD to first object, ms", 200, median_ms(3, lambda n: define_and_use(api, f"g{n}.example.com", []))
    yield "memory when loaded, MB", 3.5, megabytes(running.pids)
    as_yaml = [yaml.safe_dump(obj).encode() for obj in webs("web:1", "yaml")]
    yield "create from YAML, ms", None, timed(400, "POST", DEPLOYMENTS, as_yaml, content_type="application/yaml")
    as_protobuf = list(map(protobuf_body, webs("web:1", "protobuf")))
    yield "create from protobuf, ms", None, timed(400, "POST", DEPLOYMENTS, as_protobuf, content_type=CONTENT_TYPE)
    define_and_use(api, "rules.example.com", RULES)
    yield "create with 3 CEL rules, ms", None, median_ms(400, lambda n: create_thing(api, "rules.example.com", f"n{n}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    real, ours = [], []
    for _ in range(parser.parse_args().rounds):
        for rounds, server in ((real, reference(watch_cache=True)), (ours, kubesim("--controllers", "none"))):
            with server as running:
                rounds.append(list(measure(running)))
    print("| Measure | Real | kubesim | Ratio | Target |\n|---|--:|--:|--:|--:|")
    short = False
    for place, (name, target, _) in enumerate(real[0]):
        theirs, mine = (statistics.median(rows[place][2] for rows in rounds) for rounds in (real, ours))
        print(f"| {name} | {theirs:.2f} | {mine:.2f} | {theirs / mine:.1f} | {target or ''} |")
        short |= theirs / mine < (target or 0)
    sys.exit(short)


if __name__ == "__main__":
    main()
