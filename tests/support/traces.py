"""Making traces, and reading them without a browser."""

import json
import re
import subprocess
from contextlib import contextmanager

from .objects import config_map
from .programs import KUBESIM

OPERATOR = {"User-Agent": "operator/1.0"}


def document_in(path):
    return json.loads(re.search(r'id="document">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def trace_of(cluster, folder, **options):
    return document_in(cluster.trace(folder / "trace.html", **options))


def steps_on(document, resource, key):
    """Each with its lane's name."""
    (number,) = (n for n, obj in enumerate(document["objects"]) if (obj["resource"], obj["key"]) == (resource, key))
    steps = (step for step in document["steps"] if step.get("object") == number)
    return [step | {"lane": document["lanes"][step["lane"]]["name"]} for step in steps]


def secret(name="db", **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, **fields}


def make_revisions(cluster, hundreds):
    """A restore writes a hundred revisions in one call."""
    snapshots = []
    for value in ("odd", "even"):
        cluster.apply([config_map(f"map-{number}", value=value) for number in range(100)])
        snapshots.append(cluster.snapshot())
    for number in range(hundreds - 2):
        cluster.restore(snapshots[number % 2])


@contextmanager
def live_page(cluster):
    """Run `kubesim ui`, and yield the address that it prints."""
    command = [*KUBESIM, "ui", "--kubeconfig", str(cluster.kubeconfig)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0
