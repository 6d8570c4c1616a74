#!/usr/bin/env python3
"""Build a kustomization for each transformer at two sizes, and show by how much the CPU time grows."""

import argparse
import gc
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kubesim.manifests.loader import load

from measuring import deployment

Fields = dict[str, Any]


def strategic(name: str) -> str:
    return json.dumps(
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": {"paused": True}}
    )


def replacement(name: str) -> Fields:
    target = {"select": {"kind": "Deployment", "name": name}, "fieldPaths": ["spec.template.spec.containers.0.name"]}
    return {"source": {"kind": "Deployment", "name": name}, "targets": [target]}


JSON_PATCH = json.dumps([{"op": "add", "path": "/spec/paused", "value": True}])
# A field of the kustomization, and its entry for each Deployment.
ENTRIES: dict[str, tuple[str, Callable[[str], Any]]] = {
    "patches": ("patches", lambda name: {"patch": strategic(name)}),
    "patches by name": ("patches", lambda name: {"patch": strategic(name), "target": {"name": name}}),
    "patches by pattern": ("patches", lambda name: {"patch": JSON_PATCH, "target": {"name": f".*{name}"}}),
    "patches by label": ("patches", lambda name: {"patch": JSON_PATCH, "target": {"labelSelector": f"app={name}"}}),
    "patchesStrategicMerge": ("patchesStrategicMerge", strategic),
    "patchesJson6902": ("patchesJson6902", lambda name: {"patch": JSON_PATCH, "target": {"name": name}}),
    "images": ("images", lambda name: {"name": f"example.com/{name}", "newTag": "2"}),
    "replicas": ("replicas", lambda name: {"name": name, "count": 3}),
    "replacements": ("replacements", replacement),
    "vars": (
        "vars",
        lambda name: {"name": name, "objref": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}},
    ),
    "configMapGenerator": ("configMapGenerator", lambda name: {"name": name, "literals": ["a=1"]}),
    "secretGenerator": ("secretGenerator", lambda name: {"name": name, "literals": ["a=1"]}),
}
# Fields that change every object at once.
SWEEPS: dict[str, Fields] = {
    "namespace": {"namespace": "prod"},
    "namePrefix, nameSuffix": {"namePrefix": "a-", "nameSuffix": "-z"},
    "labels, commonAnnotations": {
        "labels": [{"pairs": {"a": "1"}, "includeSelectors": True}],
        "commonAnnotations": {"a": "1"},
    },
}
# What sets apart the overlays of one base.
OVERLAYS = {
    "overlays by namespace": "namespace",
    "overlays by prefix": "namePrefix",
    "overlays by suffix": "nameSuffix",
}
CASES = [*ENTRIES, *SWEEPS, *OVERLAYS]


def write(folder: Path, names: list[str], fields: Fields) -> None:
    folder.mkdir(exist_ok=True)
    objects = [deployment(name, f"example.com/{name}:1") for name in names]
    (folder / "all.yaml").write_text("\n---\n".join(map(json.dumps, objects)))
    (folder / "kustomization.yaml").write_text(json.dumps({"resources": ["all.yaml"]} | fields))


def write_case(case: str, size: int, folder: Path) -> None:
    names = [f"web-{number}" for number in range(size)]
    if case in ENTRIES:
        field, entry = ENTRIES[case]
        write(folder, names, {field: list(map(entry, names))})
    elif case in SWEEPS:
        write(folder, names, SWEEPS[case])
    else:
        write(folder / "base", ["web"], {"configMapGenerator": [{"name": "web", "literals": ["a=1"]}]})
        for name in names:
            write(folder / name, [], {"resources": ["../base"], OVERLAYS[case]: name})
        write(folder, [], {"resources": names})


def seconds(case: str, size: int, real: bool = False) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_case(case, size, Path(folder))
        gc.collect()
        began = time.process_time() + sum(os.times()[2:4])
        if real:
            subprocess.run(["kustomize", "build", folder], capture_output=True, check=True)
        else:
            load([folder])
        return time.process_time() + sum(os.times()[2:4]) - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="only the cases whose name has this")
    parser.add_argument("--size", type=int, default=90, help="the smaller number of Deployments")
    parser.add_argument("--rounds", type=int, default=3, help="the median of so many builds counts")
    parser.add_argument("--real", action="store_true", help="also time the kustomize on PATH, at the smaller size")
    arguments = parser.parse_args()
    size = arguments.size
    print(f"| Case | {size}, s | {10 * size}, s | Growth | kustomize at {size}, s |\n|---|--:|--:|--:|--:|")
    for case in (case for case in CASES if arguments.k in case):
        seconds(case, 1)  # imports and caches
        rounds = [(seconds(case, size), seconds(case, 10 * size)) for _ in range(arguments.rounds)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        real = f"{seconds(case, size, real=True):.2f}" if arguments.real else ""
        print(f"| {case} | {small:.2f} | {large:.2f} | {large / small:.1f} | {real} |", flush=True)


if __name__ == "__main__":
    main()
