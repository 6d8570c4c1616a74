"""What kustomize does only when a flag allows it. Each result is the real kustomize's too."""

import os
import subprocess
import sys

import pytest
import yaml

from support.files import write_files
from support.programs import kubesim, require

MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "old"}}
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "p"},
    "spec": {"volumes": [{"configMap": {"name": "old"}}]},
}
CHART = {
    "charts/app/Chart.yaml": {"apiVersion": "v2", "name": "app", "version": "1.0.0"},
    "charts/app/values.yaml": {"size": {"width": 1, "height": 2}, "colour": "red"},
    "charts/app/templates/map.yaml": """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  values: {{ toJson .Values | quote }}
  place: {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}
""",
}
FUNCTION = f"""#!{sys.executable}
import sys, yaml
listing = yaml.safe_load(sys.stdin)
for item in listing["items"]:
    if item["kind"] == "ConfigMap":
        item["metadata"]["name"] = listing["functionConfig"]["to"]
print(yaml.safe_dump(listing))
"""
GENERATOR = """#!/bin/sh
echo "{apiVersion: v1, kind: ConfigMap, data: {word: $2},
  metadata: {name: made, annotations: {kustomize.config.k8s.io/needs-hash: 'true'}}}"
"""


def built(folder, *flags, **options):
    ours = kubesim("kustomize", folder, *flags, **options)
    real = subprocess.run([require("kustomize"), "build", folder, *flags], capture_output=True, text=True, **options)
    assert (ours.stdout, ours.returncode, real.returncode) == (real.stdout, 0, 0), ours.stderr + real.stderr
    return list(yaml.safe_load_all(ours.stdout))


def test_files_may_lie_outside_the_folder(tmp_path):
    write_files(tmp_path, {"map.yaml": MAP, "app/kustomization.yaml": {"resources": ["../map.yaml"]}})

    assert built(tmp_path / "app", "--load-restrictor", "LoadRestrictionsNone") == [MAP]


@pytest.mark.parametrize(("merge", "width"), [("override", 5), ("merge", 1)])
def test_helm_renders_a_chart_for_the_namespace_of_the_overlay(merge, width, tmp_path):
    require("helm")
    chart = {"name": "app", "releaseName": "shop", "valuesInline": {"size": {"width": 5}}, "valuesMerge": merge}
    base = {"kustomization.yaml": {"helmCharts": [chart | {"additionalValuesFiles": ["more.yaml"]}]}}
    write_files(tmp_path / "base", CHART | base | {"more.yaml": {"colour": "blue"}})
    write_files(tmp_path, {"kustomization.yaml": {"resources": ["base"], "namespace": "prod", "namePrefix": "a-"}})

    (rendered,) = built(tmp_path, "--enable-helm", "--helm-kube-version", "1.31.0")

    assert (rendered["metadata"], rendered["data"]["place"]) == ({"name": "a-shop"}, "prod 31")
    assert yaml.safe_load(rendered["data"]["values"]) == {"colour": "blue", "size": {"width": width, "height": 2}}


def test_an_exec_function_runs_only_with_both_flags_and_references_follow_its_renaming(tmp_path):
    metadata = {"name": "r", "annotations": {"config.kubernetes.io/function": "exec: {path: ./rename}"}}
    kustomization = {"resources": ["all.yaml"], "namePrefix": "a-", "transformers": ["rename.yaml"]}
    settings = {"apiVersion": "example.com/v1", "kind": "Rename", "metadata": metadata, "to": "new"}
    files = {"all.yaml": [MAP, POD], "rename": FUNCTION, "rename.yaml": settings, "kustomization.yaml": kustomization}
    (write_files(tmp_path, files) / "rename").chmod(0o755)

    _, pod = built(tmp_path, "--enable-alpha-plugins", "--enable-exec")

    assert pod["spec"]["volumes"] == [{"configMap": {"name": "new"}}]
    assert "needs --enable-exec" in kubesim("kustomize", tmp_path, "--enable-alpha-plugins").stderr


def test_a_program_in_the_plugin_folder_generates_objects(tmp_path):
    program = "plugins/example.com/v1/maker/Maker"
    settings = {"apiVersion": "example.com/v1", "kind": "Maker", "metadata": {"name": "m"}, "argsOneLiner": "hello"}
    write_files(tmp_path, {program: GENERATOR, "m.yaml": settings, "kustomization.yaml": {"generators": ["m.yaml"]}})
    (tmp_path / program).chmod(0o755)
    environment = os.environ | {"KUSTOMIZE_PLUGIN_HOME": str(tmp_path / "plugins")}

    (made,) = built(tmp_path, "--enable-alpha-plugins", env=environment)

    assert made["data"] == {"word": "hello"}
    assert made["metadata"]["name"].startswith("made-")


def test_output_to_a_folder_is_a_file_for_each_object(tmp_path):
    elsewhere = MAP | {"metadata": {"name": "old", "namespace": "b"}}
    write_files(tmp_path, {"all.yaml": [MAP, elsewhere], "kustomization.yaml": {"resources": ["all.yaml"]}})
    (out := tmp_path / "out").mkdir()

    assert kubesim("kustomize", tmp_path, "-o", out).stdout == ""

    written = {path.name: yaml.safe_load(path.read_text()) for path in out.iterdir()}
    assert written == {"default_v1_configmap_old.yaml": MAP, "b_v1_configmap_old.yaml": elsewhere}
