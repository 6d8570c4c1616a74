import subprocess
from functools import reduce
from pathlib import Path

import pytest
import yaml

from kubesim.manifests.loader import ManifestError, load

from support.docs import run_page
from support.files import write_files
from support.programs import kubesim, require

TABLE = yaml.load(Path(__file__).with_name("cases.yaml").read_text(), yaml.CSafeLoader)
CASES = TABLE["cases"]


def folder_of(case, root):
    return write_files(root, TABLE["common"] | case.get("files", {}) | {"kustomization.yaml": case["kustomization"]})


def at(obj, pointer):
    steps = (step.replace("~1", "/") for step in pointer.split("/")[1:])
    return reduce(lambda value, step: value[int(step) if isinstance(value, list) else step], steps, obj)


@pytest.mark.parametrize("name", [name for name in CASES if "expect" in CASES[name]])
def test_a_kustomization_builds(name, tmp_path):
    built = {f"{obj['kind']}/{obj['metadata']['name']}": obj for obj in load([folder_of(CASES[name], tmp_path)])}

    expected = CASES[name]["expect"]
    assert list(built) == list(expected)
    assert {key: {pointer: at(built[key], pointer) for pointer in expected[key]} for key in built} == expected


@pytest.mark.parametrize("name", [name for name in CASES if "error" in CASES[name]])
def test_a_faulty_kustomization_is_refused_with_the_cause(name, tmp_path):
    with pytest.raises(ManifestError) as refusal:
        load([folder_of(CASES[name], tmp_path)])

    assert CASES[name]["error"] in str(refusal.value)


@pytest.mark.parametrize("name", CASES)
def test_the_real_kustomize_agrees(name, tmp_path):
    folder = folder_of(CASES[name], tmp_path)

    real = subprocess.run([require("kustomize"), "build", folder], capture_output=True, text=True)

    assert bool(real.returncode) == ("error" in CASES[name]), real.stderr
    if not real.returncode:
        assert load([folder]) == list(yaml.load_all(real.stdout, yaml.CSafeLoader))


@pytest.mark.parametrize(
    ("kustomization", "message"),
    [
        ({"resources": ["https://example.invalid/app.yaml"]}, "app.yaml: remote resources are not supported"),
        ({"components": ["git@example.invalid:team/app"]}, "team/app: remote resources are not supported"),
        ({"helmCharts": [{"name": "app"}]}, "only `kubesim kustomize --enable-helm` runs helm"),
        (
            {"transformers": ["{apiVersion: a/v1, kind: Sed, metadata: {name: s}}"]},
            r"Sed s \(a/v1\): it is not built in",
        ),
    ],
)
def test_what_needs_the_network_or_other_programs_is_refused_by_name(kustomization, message, tmp_path):
    with pytest.raises(ManifestError, match=message):
        load([write_files(tmp_path, {"kustomization.yaml": kustomization})])


def test_bases_that_multiply_without_end_are_refused(tmp_path):
    levels = {f"{n}/kustomization.yaml": {"resources": [f"../{n + 1}"] * 2} for n in range(40)}
    write_files(tmp_path, levels | {"40/kustomization.yaml": {"resources": []}})

    with pytest.raises(ManifestError, match="more than 2000 bases and components"):
        load([tmp_path / "0"])


def test_a_cluster_applies_what_a_kustomization_builds(bare, tmp_path):
    write_files(tmp_path, TABLE["common"])

    bare.apply(tmp_path / "base")

    (container, _) = bare.get("deployment", "base-web")["spec"]["template"]["spec"]["containers"]
    assert bare.get("configmap", container["envFrom"][0]["configMapRef"]["name"])["data"] == {"a": "1"}


def test_the_command_fails_with_one_line_and_no_output(tmp_path):
    done = kubesim("kustomize", tmp_path)

    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"error: {tmp_path}: found none of kustomization.yaml, kustomization.yml, Kustomization\n"


def test_the_example_in_the_docs(tmp_path):
    run_page("docs/kustomize.md", tmp_path)
