#!/usr/bin/env python3
"""Time the writes of varied manifests on kubesim and on the real server. Linux only.

In a round, on a fresh server, each object is created, applied with a change, and patched, once each. Namespaces
and CRDs are installed beforehand. Whatever would make a server call out or refuse other objects is left out, as are
repeated names and the objects that either server refuses. The sums include what a kind costs when it is first used.
"""

import argparse
import contextlib
import copy
import json
import statistics
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from kubesim.manifests.loader import load
from kubesim.registry.meta.objects import dig

from harness import kubesim
from measuring import JSON, Connection, Refused
from parity.client import PATCH_TYPES
from reference import Running, reference

Object = dict[str, Any]
Times = dict[tuple[str, str], float]  # milliseconds, by the verb and the object's path
VERBS = ("create", "apply", "patch")
DEFINITION = "CustomResourceDefinition"
LEFT_OUT = ("Namespace", DEFINITION, "APIService", "ResourceQuota", "LimitRange", "FlowSchema")
PATIENCE_SECONDS = 30


class Cluster:
    def __init__(self, running: Running) -> None:
        self.api = Connection(running.kubeconfig)
        self._discovered = cache(self._discover)

    def prepare(self, objects: list[Object]) -> None:
        for namespace in sorted({obj["metadata"].get("namespace") or "default" for obj in objects}):
            with contextlib.suppress(Refused):  # it exists
                self.api.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        definitions = [
            obj for obj in objects if obj["kind"] == DEFINITION and not dig(obj, "spec", "conversion", "webhook")
        ]
        for definition in definitions:
            self.api.call("POST", self.collection_of(definition), definition)
        for spec in (definition["spec"] for definition in definitions):
            version = next(version["name"] for version in spec["versions"] if version["served"])
            self._wait_for(f"/apis/{spec['group']}/{version}/{spec['names']['plural']}")
        if definitions:
            time.sleep(5)  # for so long, the real server holds back the creates of a new kind

    def collection_of(self, obj: Object) -> str:
        """Empty if the kind is not served."""
        root = f"/apis/{obj['apiVersion']}" if "/" in obj["apiVersion"] else "/api/v1"
        if not (resource := self._discovered(root).get(obj["kind"])):
            return ""
        scope = f"/namespaces/{obj['metadata'].get('namespace') or 'default'}" if resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}"

    def _discover(self, root: str) -> dict[str, Object]:
        with contextlib.suppress(Refused):
            listed = json.loads(self.api.call("GET", root))["resources"]
            return {resource["kind"]: resource for resource in listed if "/" not in resource["name"]}
        return {}

    def _wait_for(self, path: str) -> None:
        for _ in range(PATIENCE_SECONDS * 20):
            with contextlib.suppress(Refused):
                self.api.call("GET", path)
                return
            time.sleep(0.05)
        sys.exit(f"{path} was never served")


def change_of(obj: Object, release: str) -> Object:
    """What a release does: a new label and, for a workload, a new image."""
    change: Object = {"metadata": {"labels": {"release": release}}}
    if obj["apiVersion"] == "apps/v1" and (containers := dig(obj, "spec", "template", "spec", "containers")):
        first = {"name": containers[0].get("name"), "image": f"example.com/app:{release}"}
        change["spec"] = {"template": {"spec": {"containers": [first]}}}
    return change


def released(obj: Object, release: str) -> Object:
    obj, change = copy.deepcopy(obj), change_of(obj, release)
    obj["metadata"]["labels"] = (obj["metadata"].get("labels") or {}) | change["metadata"]["labels"]
    if "spec" in change:
        obj["spec"]["template"]["spec"]["containers"][0] |= change["spec"]["template"]["spec"]["containers"][0]
    return obj


def writes(cluster: Cluster, objects: list[Object]) -> Iterator[tuple[str, str, tuple[str, str, Object, str]]]:
    custom = {obj["spec"]["group"] for obj in objects if obj["kind"] == DEFINITION}
    chosen = {
        f"{collection}/{obj['metadata']['name']}": obj
        for obj in objects
        if obj["kind"] not in LEFT_OUT and not obj["apiVersion"].startswith("admissionregistration.")
        if obj["metadata"].get("name") and (collection := cluster.collection_of(obj))
    }
    for path, obj in chosen.items():
        yield "create", path, ("POST", path.rpartition("/")[0], obj, JSON)
    for path, obj in chosen.items():
        yield "apply", path, ("PATCH", f"{path}?fieldManager=ci&force=true", released(obj, "2"), PATCH_TYPES["apply"])
    for path, obj in chosen.items():
        style = "merge" if obj["apiVersion"].partition("/")[0] in custom else "strategic"
        yield "patch", path, ("PATCH", path, change_of(obj, "3"), PATCH_TYPES[style])


def measure(running: Running, objects: list[Object]) -> Times:
    cluster, times = Cluster(running), {}
    cluster.prepare(objects)
    for verb, path, (method, url, body, content_type) in writes(cluster, objects):
        data, began = json.dumps(body).encode(), time.perf_counter()
        with contextlib.suppress(Refused):
            cluster.api.call(method, url, data, content_type)
            times[verb, path] = 1000 * (time.perf_counter() - began)
    return times


def report(real: list[Times], ours: list[Times]) -> None:
    taken = set.intersection(*map(set, real + ours))
    print("| Write | Objects | Median, real | kubesim | Ratio | Sum, real | kubesim | Ratio |\n|---|" + "--:|" * 7)
    for verb in VERBS:
        keys = [key for key in taken if key[0] == verb]
        cells = [f"{verb}, ms", str(len(keys))]
        for figure in (statistics.median, sum):
            theirs, mine = (statistics.median(figure(map(times.get, keys)) for times in side) for side in (real, ours))
            cells += [f"{theirs:.2f}", f"{mine:.2f}", f"{theirs / mine:.1f}"]
        print(f"| {' | '.join(cells)} |")
    print(f"\n{len({path.split('/')[-2] for _, path in taken})} resources")
    for verb, path in sorted(real[0].keys() ^ ours[0].keys()):
        print(f"only {'kubesim' if (verb, path) in real[0] else 'the real server'} refused to {verb} {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+", help="files or folders")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    objects, real, ours = load(options.manifests), [], []
    for _ in range(options.rounds):
        for rounds, server in ((real, reference(watch_cache=True)), (ours, kubesim("--controllers", "none"))):
            with server as running:
                rounds.append(measure(running, objects))
    if not all(real + ours):
        sys.exit("a server took none of the objects")
    report(real, ours)


if __name__ == "__main__":
    main()
