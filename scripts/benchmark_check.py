#!/usr/bin/env python3
"""Time `kubesim check` beside a real server that is started for the same manifests, and on ten times as many objects.

The target is 3 times as quick, on the folder `manifests` of prometheus-operator/kube-prometheus. The real side starts
etcd and kube-apiserver, and applies with kubectl. It runs no controllers, so it does less than the check.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kubesim.manifests.loader import load
from kubesim.registry.schema.yaml_text import dump_yaml

from reference import find_program, reference

TARGET = 3
FIRST = ("CustomResourceDefinition", "Namespace")


def check(path: Path) -> None:
    done = subprocess.run([sys.executable, "-m", "kubesim", "check", path], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"the check of {path} failed:\n{done.stdout}{done.stderr}")


def real(folder: Path) -> None:
    """kubectl does not order objects, so `folder` has them in two files."""
    with reference() as running, tempfile.TemporaryDirectory() as cache:
        kubectl = [find_program("kubectl"), "--kubeconfig", running.kubeconfig, "--cache-dir", cache]
        for step in (
            ["apply", "--server-side", "-f", folder / "first.yaml"],
            ["wait", "--for=condition=Established", "--all", "customresourcedefinitions"],
            ["apply", "--server-side", "-f", folder / "rest.yaml"],
        ):
            subprocess.run([*kubectl, *step], check=True, stdout=subprocess.DEVNULL)


def write_for_kubectl(objects: list[dict[str, Any]], folder: Path) -> None:
    for name, is_first in (("first", True), ("rest", False)):
        chosen = (obj for obj in objects if (obj["kind"] in FIRST) == is_first)
        (folder / f"{name}.yaml").write_text("---\n".join(map(dump_yaml, chosen)), encoding="utf-8")


def write_copies(objects: list[dict[str, Any]], folder: Path, count: int) -> None:
    """Each copy has its own namespaces and API groups, and its own ports on the node."""
    homes = [obj["metadata"]["name"] for obj in objects if obj["kind"] == "Namespace"]
    groups = {obj["spec"]["group"] for obj in objects if obj["kind"] == "CustomResourceDefinition"}
    for number in range(count):
        text = "\n".join(json.dumps(renamed(obj, homes, number)) for obj in objects)
        for group in groups:
            text = text.replace(group, f"c{number}.{group}")
        text = re.sub(r'(?<=Port": )\d+', lambda port, number=number: str(int(port[0]) + 100 * number), text)
        copies = map(json.loads, text.splitlines())
        (folder / f"{number}.yaml").write_text("---\n".join(map(dump_yaml, copies)), encoding="utf-8")


def renamed(obj: dict[str, Any], homes: list[str], number: int) -> dict[str, Any]:
    meta = obj["metadata"]
    if obj["kind"] in ("CustomResourceDefinition", "APIService"):  # their names follow from their groups
        return obj
    field = "namespace" if meta.get("namespace") in homes else "name"
    return obj | {"metadata": meta | {field: f"{meta[field]}-{number}"}}


def seconds(action: Callable[[Path], None], path: Path) -> float:
    began = time.perf_counter()
    action(path)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the median of so many is shown")
    arguments = parser.parse_args()
    objects = load([arguments.manifests])
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as tenfold:
        write_for_kubectl(objects, Path(plain))
        write_copies(objects, Path(tenfold), 10)
        cases = (check, arguments.manifests), (real, Path(plain)), (check, Path(tenfold))
        runs = [[seconds(*case) for case in cases] for _ in range(arguments.runs)]
    ours, theirs, large = map(statistics.median, zip(*runs, strict=True))
    print("| Objects | kubesim check, s | Real server, s | |\n|--:|--:|--:|---|")
    print(f"| {len(objects)} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} times as quick (target {TARGET}) |")
    print(f"| {10 * len(objects)} | {large:.2f} | | {large / ours:.1f} times as long |")


if __name__ == "__main__":
    main()
