"""A replacement inside YAML text leaves its comments where the real kustomize does."""

import random
import subprocess

import pytest
import yaml

from kubesim.manifests.loader import load

from support.files import write_files
from support.programs import require

VALUES = ("v", "v # inline", '"quoted"', "[a, b]", "{}")
SAMPLES = {
    "after a dash": "n: 1\nl:\n- # x\n  a: 1\n-\n  # y\n  b: 2\n-\n  # z\n  c\n",
    "around block text": "n: 1\nf: >\n  a\n  b\n# x\n\ng: |+\n  a\n\n# y\nh: |- # z\n  a\ni: 2",
    "all in braces": "# a\n{n: 1} # b\n",
    "saved on Windows": "# a\r\nn: 1 # b\r\n# c\r\n\r\nu: 2\r\n# d\r\n# e\r\nv: 3\r\n",
    "below an empty value": "---\n# h\nn: 1\ne:\n# f\n\nz: &a\n  # g\n  q: 1\n# e\n",
}


def mapping(rng, indent, depth):
    for number in range(rng.randint(1, 3)):
        key, shape = f"{' ' * indent}k{number}:", rng.choice(["value", "mapping", "list"] if depth else ["value"])
        yield f"{key} {rng.choice(VALUES)}" if shape == "value" else key
        if shape == "mapping":
            yield from mapping(rng, indent + rng.choice([2, 4]), depth - 1)
        dash = " " * (indent + rng.choice([0, 2])) + "- "
        for _ in range(2 if shape == "list" else 0):
            first, *rest = mapping(rng, len(dash), depth - 1) if rng.random() < 0.5 else [rng.choice(VALUES)]
            yield from [dash + first.lstrip(), *rest]


def commented(rng):
    lines = []
    for line in ["n: 1", *mapping(rng, 0, 2), ""]:
        for _ in range(rng.choice([0, 0, 0, 1, 2, 3])):
            lines.append(rng.choice(["", "", *(" " * indent + f"# {len(lines)}" for indent in (0, 2, 4))]))
        lines.append(line)
    return "\n".join(lines)


def both(texts, root):
    data = {f"text{number}": text for number, text in enumerate(texts)}
    target = {"select": {"name": "a"}, "fieldPaths": [f"data.{key}.n" for key in data]}
    files = {
        "a.yaml": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data},
        "kustomization.yaml": {"resources": ["a.yaml"], "replacements": [{"sourceValue": "2", "targets": [target]}]},
    }
    folder = write_files(root, files)
    real = subprocess.check_output([require("kustomize"), "build", folder], text=True)
    return load([folder])[0]["data"], yaml.load(real, yaml.CSafeLoader)["data"]


def test_random_comments(tmp_path):
    rng = random.Random(1)
    ours, real = both([commented(rng) for _ in range(150)], tmp_path)
    assert ours == real


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(name, tmp_path):
    ours, real = both([SAMPLES[name]], tmp_path)
    assert ours == real
