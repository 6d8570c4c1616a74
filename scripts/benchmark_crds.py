"""Time the installation of large generated CRDs, and an object of each, on kubesim and on the real server."""

import argparse
import json
import time
from pathlib import Path

from kubesim import Cluster

import harness
from parity.client import Api
from support.definitions import DEFINITIONS, INTEGER, STRING, array, definition, fields, keyed, version

PROSE = "What this field means, at the length that generated documentation has. " * 3


def section(depth: int, salt: str) -> dict:
    """Each definition has patterns and rules of its own, so that nothing compiled is shared between them."""
    leaves = {
        "name": STRING | {"maxLength": 63, "pattern": f"^({salt}|[a-z]+)$"},
        "mode": STRING | {"enum": ["On", "Off"], "default": "On"},
        "count": INTEGER | {"format": "int32", "minimum": 0},
        "since": STRING | {"format": "date-time"},
        "labels": {"type": "object", "additionalProperties": STRING},
        "hosts": array(STRING) | {"x-kubernetes-list-type": "set"},
        "ports": keyed(fields(port=INTEGER, name=STRING), "port"),
    }
    parts = {f"part{number}": section(depth - 1, salt) for number in range(4)} if depth else {}
    schema = fields(**{name: leaf | {"description": PROSE} for name, leaf in leaves.items()}, **parts)
    rule = {"rule": f"!has(self.name) || self.name != 'not-{salt}'"}
    return schema | ({"x-kubernetes-validations": [rule]} if depth >= 2 else {})


def large_definition(number: int) -> dict:
    names = {"plural": f"things{number}", "kind": f"Thing{number}"}
    return definition(version(spec=section(3, f"n{number}"), subresources={"status": {}}), names=names)


def sample(crd: dict) -> dict:
    part = {"name": "web", "count": 2, "hosts": ["a", "b"], "ports": [{"port": 80}]}
    head = {"apiVersion": "example.com/v1", "kind": crd["spec"]["names"]["kind"], "metadata": {"name": "one"}}
    return head | {"spec": part | {"part0": part | {"part1": part}}}


def create(api: Api, path: str, body: str) -> None:
    """Tries again while the path is not yet served."""
    deadline = time.monotonic() + 60
    while (reply := api.post(path, body)).code == 404 and time.monotonic() < deadline:
        time.sleep(0.005)
    if reply.code != 201:
        raise SystemExit(f"POST {path}: {reply.body}")


def measure(kubeconfig: Path, crds: list[dict]) -> dict[str, float]:
    """The oldest definitions get their objects first, which spares the real server its pause after a new one."""
    api, bodies = Api(harness.server_at(kubeconfig), "benchmark"), [json.dumps(crd) for crd in crds]
    with api.unrecorded():
        began = time.perf_counter()
        for body in bodies:
            create(api, DEFINITIONS, body)
        installed = time.perf_counter()
        for crd in crds:
            path = f"/apis/example.com/v1/namespaces/default/{crd['spec']['names']['plural']}"
            create(api, path, json.dumps(sample(crd)))
    ended = time.perf_counter()
    return {"install": installed - began, "an object of each": ended - installed, "both": ended - began}


def start_from_snapshot(crds: list[dict]) -> float:
    """The quickest of five starts, in seconds."""
    with Cluster(controllers="none") as cluster:
        for crd in crds:
            cluster.create(crd)
        snapshot = cluster.snapshot()
    times = []
    for _ in range(5):
        began = time.perf_counter()
        with Cluster(controllers="none", snapshot=snapshot):
            times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50, help="how many definitions")
    crds = [large_definition(number) for number in range(parser.parse_args().count)]
    with harness.real_cluster(controllers=False) as running:
        real = measure(running.kubeconfig, crds)
    with harness.kubesim("--controllers", "none") as running:
        ours = measure(running.kubeconfig, crds)
    print(f"{len(crds)} definitions of {len(json.dumps(crds[0])) // 1000} kB each")
    print(f"{'seconds':<20}{'real':>8}{'kubesim':>9}{'ratio':>8}")
    for step in real:
        print(f"{step:<20}{real[step]:>8.2f}{ours[step]:>9.2f}{real[step] / ours[step]:>7.1f}x")
    print(f"kubesim starts from a snapshot of them in {1000 * start_from_snapshot(crds):.0f} ms")
    if ours["both"] >= real["both"]:
        raise SystemExit("kubesim was not faster")


if __name__ == "__main__":
    main()
