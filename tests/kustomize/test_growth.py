"""Ten times the objects and entries take about ten times the function calls."""

import cProfile
import json
import pstats

import pytest

from kubesim.manifests.loader import load

from support.files import write_files

PAUSE = '[{"op": "add", "path": "/spec/paused", "value": true}]'
ENTRIES = {
    "patches": lambda name: {"patch": PAUSE, "target": {"labelSelector": f"app={name}"}},
    "patchesStrategicMerge": lambda name: json.dumps(deployment(name)),
    "patchesJson6902": lambda name: {"patch": PAUSE, "target": {"kind": "Deployment", "name": name}},
    "images": lambda name: {"name": f"example.com/{name}", "newTag": "2"},
    "replicas": lambda name: {"name": name, "count": 3},
    "replacements": lambda name: {"source": {"name": name}, "targets": [{"select": {"name": name}}]},
    "vars": lambda name: {"name": name, "objref": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}},
    "configMapGenerator": lambda name: {"name": name},
}


def deployment(name):
    pod = {"containers": [{"name": "a", "image": f"example.com/{name}"}], "volumes": [{"configMap": {"name": name}}]}
    metadata = {"name": name, "labels": {"app": name}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}}


def growth(tmp_path, files_for):
    calls = []
    for size in (1, 10, 100):  # the first fills the caches
        folder = write_files(tmp_path / str(size), files_for([f"web-{number:03}" for number in range(size)]))
        with cProfile.Profile() as profile:
            load([folder])
        calls.append(pstats.Stats(profile).total_calls)
    return calls[2] / calls[1]


@pytest.mark.parametrize("field", ENTRIES)
def test_an_entry_for_each_object(field, tmp_path):
    def files_for(names):
        kustomization = {"resources": ["all.yaml"], field: list(map(ENTRIES[field], names))}
        return {"all.yaml": list(map(deployment, names)), "kustomization.yaml": kustomization}

    assert growth(tmp_path, files_for) < 11


@pytest.mark.parametrize("field", ["namespace", "namePrefix", "nameSuffix"])
def test_many_overlays_of_one_base(field, tmp_path):
    def files_for(names):
        base = {"resources": ["web.yaml"], "configMapGenerator": [{"name": "web"}]}
        files = {"base/web.yaml": deployment("web"), "base/kustomization.yaml": base}
        files |= {f"{name}/kustomization.yaml": {"resources": ["../base"], field: name} for name in names}
        return files | {"kustomization.yaml": {"resources": names}}

    assert growth(tmp_path, files_for) < 11
